// Scores one strategy, round by round.

#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/replay/cache_simulation.h"
#include "bench/replay/recording.h"
#include "engine/latency/measurements.h"

namespace uptier::replay {

// A mean that may have no values yet.
struct Mean {
  double total = 0;
  size_t count = 0;

  void Add(double value) {
    total += value;
    ++count;
  }
  std::optional<double> value() const {
    return count == 0 ? std::nullopt : std::optional(total / static_cast<double>(count));
  }
};

struct Score {
  std::string strategy;

  std::vector<float>
      regrets_ms;  // One for each origin and round that could be scored. Sorted at the end.
  std::vector<Mean> regret_by_round;
  Mean regret_ms;

  Mean
      moves;  // 1 for each origin and round whose upper tier differs from that of the round before.
  Mean detours;  // For each origin and round, the share of edges that take one.

  // Of the origins that hide their backend: 1 for each that has a single upper tier, and its
  // regret.
  Mean hidden_placed;
  Mean hidden_regret_ms;

  // Simulated.
  size_t requests = 0;
  size_t origin_fetches = 0;
  Mean miss_ms;

  // `share` is from 0 to 1.
  std::optional<double> RegretAtQuantile(double share) const;
};

// One origin in one round.
struct ScoredOrigin {
  OriginId origin;
  bool hides_backend = false;
  const Costs* costs = nullptr;  // What it is scored against, if anything.
};

class Scorecard {
 public:
  // An upper tier further than this from both the edge and the origin's best PoP is a detour.
  static constexpr double kDetourKm = 5000;

  Scorecard(std::string strategy, PopId fleet_size, const Workload& workload)
      : score_{std::move(strategy)}, caches_(fleet_size, workload.objects_per_cache) {}

  // `choices` run in step with `scored`, and have the ids of `measurements`.
  void AddRound(std::span<const ScoredOrigin> scored, std::span<const UpperTiers> choices,
                std::span<const Request> requests, const Measurements& measurements);

  Score Finish() &&;

 private:
  class Routes;

  void AddOrigin(const ScoredOrigin& origin, const UpperTiers& choice, Routes& routes,
                 const Inventory& pops);
  void Serve(const Request& request, const ScoredOrigin& origin, PopId upper_tier,
             const Measurements& measurements);

  Score score_;
  Caches caches_;
  std::map<OriginId, UpperTiers> last_choices_;
};

}  // namespace uptier::replay
