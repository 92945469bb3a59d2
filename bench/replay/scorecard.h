// Scores one *strategy*, which is uptier or a baseline, round by round. *Regret* is how many
// milliseconds worse a chosen upper tier is than the best PoP.

#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/replay/cache_simulation.h"
#include "bench/replay/recording.h"
#include "engine/latency/measurements.h"
#include "engine/plan/decision.h"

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

  // A regret for each origin and round that could be scored. Finish sorts them.
  std::vector<float> regrets_ms;
  std::vector<Mean> regret_by_round;
  Mean regret_ms;

  // Counts 1 for each origin and round whose upper tier differs from that of the round before, and
  // otherwise 0.
  Mean moves;
  // For each origin and round, the share of edges that take a detour (see kDetourKm).
  Mean detours;

  // Of the origins that hide their backend: the share that have a single upper tier, and the regret
  // of those that do.
  Mean hidden_placed;
  Mean hidden_regret_ms;

  // The results of the cache simulation.
  size_t requests = 0;
  size_t origin_fetches = 0;
  Mean miss_ms;

  // Returns the regret at the quantile `share`, from 0 to 1, or nullopt if nothing was scored.
  std::optional<double> RegretAtQuantile(double share) const;
};

// One origin in one round.
struct ScoredOrigin {
  OriginId origin;
  bool hides_backend = false;
  const Costs* costs = nullptr;  // The costs to score against, or null.
};

// The caches that one request may pass.
struct CachePath {
  PopId hub = kNoPop;
  PopId upper_tier = kNoPop;
  PopId former_holder = kNoPop;
};

enum class ServedBy : uint8_t { kEdge, kHub, kUpperTier, kFormerHolder, kOrigin };

// Sends `request` through `caches`, and adds it to the simulation's results in `score`.
ServedBy Serve(const Request& request, const CachePath& path, const Costs* costs,
               const Measurements& measurements, Caches& caches, Score& score);

class Scorecard {
 public:
  // An upper tier further than this from both the edge and the origin's best PoP is a detour.
  static constexpr double kDetourKm = 5000;

  Scorecard(std::string strategy, PopId fleet_size, const Workload& workload)
      : score_{std::move(strategy)}, caches_(fleet_size, workload.objects_per_cache) {}

  // Scores one round. `choices[i]` is for `scored[i]`, and has the PoP ids of `measurements`.
  void AddRound(std::span<const ScoredOrigin> scored, std::span<const UpperTiers> choices,
                std::span<const Request> requests, const Measurements& measurements);

  Score Finish() &&;

 private:
  class Routes;

  void AddOrigin(const ScoredOrigin& origin, const UpperTiers& choice, Routes& routes,
                 const Inventory& pops);

  Score score_;
  Caches caches_;
  std::map<OriginId, UpperTiers> last_choices_;
};

}  // namespace uptier::replay
