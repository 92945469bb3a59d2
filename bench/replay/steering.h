// Simulates the caches under uptier's own upper tiers, with warm moves and a regional tier.

#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>

#include "bench/replay/scorecard.h"
#include "engine/plan/plan.h"

namespace uptier::replay {

struct SteeringScore {
  Score caches;       // Only its name and the simulation's results are set.
  size_t copies = 0;  // From former holders.
  HubHits at_hubs;
};

class SteeringSimulation {
 public:
  enum class Hubs : bool { kOff, kOn };

  SteeringSimulation(Hubs hubs, const Stability& stability, PopId fleet_size,
                     const Workload& workload);

  // Serves one round's requests, under `plan`, as if every zone had the regional tier that was
  // chosen.
  void AddRound(absl::Time time, const Plan& plan, std::span<const ScoredOrigin> scored,
                std::span<const Request> requests);

  const SteeringScore& score() const { return score_; }

 private:
  struct WarmUp {
    PopId former_holder = kNoPop;
    absl::Time until;
    int losses = 0;
  };

  // Returns `plan` with hubs, which follow the demand of the rounds so far.
  Plan WithHubs(const Plan& plan, std::span<const ScoredOrigin> scored);
  void NoteMove(absl::Time time, const Decision& decision, const Measurements& measurements);
  void ServeOne(absl::Time time, const Request& request, const Decision& decision,
                const Costs* costs, const Plan& plan);

  const Hubs hubs_;
  const Stability stability_;
  SteeringScore score_;
  Caches caches_;
  std::map<OriginId, UpperTiers> last_tiers_;
  std::map<std::pair<OriginId, PopId>, WarmUp> warm_ups_;  // By origin and new holder.
  std::map<PopId, HubsByEdge> sticky_hubs_;
  Demand demand_;
  absl::Time hub_hits_since_ = absl::InfinitePast();
};

}  // namespace uptier::replay
