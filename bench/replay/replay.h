// The offline benchmark: recorded probes through the service's engine, scored beside the baselines.
//
// A round is decided from its own samples and earlier ones. Later ones only score it.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "bench/replay/engine_run.h"
#include "bench/replay/scorecard.h"
#include "bench/replay/steering.h"
#include "bench/replay/truth.h"
#include "engine/plan/diff.h"

namespace uptier::replay {

struct Inputs {
  Configuration configuration;
  std::optional<Configuration> compared;
  std::vector<Round> rounds;  // Not empty. The PoP ids are those of `configuration`.
  Labels labels;
  CostsByAddress backend_costs;
  Workload workload;
  std::vector<std::vector<DemandRow>> demand;  // For each round. Empty if none was recorded.
  // If not 0, detection is also scored as if only this many PoPs had been assigned to each address.
  size_t probers = 0;
};

// How an anycast rule did against the labels, in the last round.
struct Detection {
  std::string rule;
  size_t anycast = 0;
  size_t found = 0;
  size_t unicast = 0;
  size_t false_alarms = 0;
};

// The anycast instances that uptier counted, against the labels.
struct InstanceCount {
  size_t labelled = 0;
  size_t counted = 0;
  size_t overcounted_origins = 0;
};

struct Report {
  size_t pops = 0;
  size_t origins = 0;  // In the last round.
  std::vector<absl::Time> rounds;
  std::string scored_against;
  Workload workload;
  bool has_recorded_demand = false;

  std::vector<Score> scores;  // uptier's first.
  std::vector<SteeringScore> steering;
  std::vector<Detection> detections;
  InstanceCount instances;

  // What the second configuration would move, as of the last round.
  std::optional<std::vector<Move>> differences;
};

// Replays every round, and returns the scores. `on_round` receives each of the first
// configuration's plans.
Report Replay(const Inputs& inputs, absl::FunctionRef<void(absl::Time, const Plan&)> on_round);

}  // namespace uptier::replay
