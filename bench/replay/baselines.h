// What a user would do without uptier.

#pragma once

#include <array>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "bench/replay/recording.h"
#include "engine/plan/plan.h"

namespace uptier::replay {

class Baselines {
 public:
  static constexpr std::array kNames = {"lowest last round trip", "nearest on the map", "spread"};

  // `round_trips` are this round's. An origin that it lacks keeps what it had.
  void Observe(const CostsByAddress& round_trips, const Inventory& pops);

  // In the order of kNames. The map places an origin by its hint or its range. One that a baseline
  // cannot place is spread.
  std::array<UpperTiers, kNames.size()> Choose(const Decision& decision, const Plan& plan) const;

 private:
  absl::flat_hash_map<IpAddress, PopId> fastest_;
};

// Whether any two PoPs' round trips are too short for one place, with no vetting and no slack.
bool PlainRuleSaysAnycast(std::span<const ProbeSummary> summaries, const Inventory& pops);

}  // namespace uptier::replay
