// A *hub* is a tier 1 PoP that the edges near it ask before a distant upper tier, so that an object
// crosses the distance once for them all. The hubs together are the *regional tier*.
//
// A hub *suits* an edge if it is near the edge, and hardly lengthens the way to the upper tier.
// engine/policy.h has the limits. Among the hubs that suit, demand decides.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "engine/latency/ranking.h"
#include "engine/plan/decision.h"
#include "engine/plan/sticky_choices.h"

namespace uptier {

class Plan;

// The round trips of a miss that goes through a hub.
struct HubPath {
  double direct_ms = 0;  // From the edge to the upper tier.
  double to_hub_ms = 0;
  double onward_ms = 0;  // From the hub to the upper tier.

  // Returns nullopt if one of the round trips is neither measured nor can be estimated.
  static std::optional<HubPath> Of(PopId edge, PopId hub, PopId upper_tier,
                                   const Measurements& measurements);

  // Return what a hit at the hub saves, and what a miss there adds.
  double saving_ms() const { return direct_ms - to_hub_ms; }
  double detour_ms() const;
  // Returns the hub's hit ratio at which the two cancel out.
  double break_even() const { return detour_ms() / (detour_ms() + saving_ms()); }
};

// Chooses hubs for the plans that have the same rules (see Plan::HasTheRulesOf). It works only when
// it is first asked, since most fleets have no zone with hubs. Thread-safe.
class HubChooser {
 public:
  // Returns what it is worth to an edge, in ms for each miss, to stay with the hub that it has.
  using Loyalty = absl::FunctionRef<double(const StickyChoice& held, const HubPath& path)>;
  static constexpr double kAlwaysStayMs = 1e6;  // More than any gain.

  // Returns the hubs on the way to `upper_tier`. A sticky choice stands for as long as it suits.
  // `plan` must be that of the upper tier's contour. The result lasts as long as the chooser.
  const HubsByEdge& Current(const Plan& plan, PopId upper_tier);

  // Like Current, but a sticky choice gives way to one that gains more than `loyalty`.
  HubsByEdge Reconsider(const Plan& plan, PopId upper_tier, Loyalty loyalty);

 private:
  // Returns, for each edge, some candidates within reach of it, with their round trips.
  const std::vector<std::vector<Candidate>>& Nearby(const Measurements& measurements)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  std::vector<std::vector<Candidate>> nearby_ ABSL_GUARDED_BY(mutex_);
  std::map<PopId, HubsByEdge> current_ ABSL_GUARDED_BY(mutex_);
};

enum class HubVerdict : uint8_t {
  kOff,         // The zone has no regional tier, or the origin has no single upper tier here.
  kNearEnough,  // The edge is one of the upper tiers, or is near the primary.
  kNoneSuits,
  kUnavailable,  // Its hubs are out, or do not lead to this upper tier.
  kDropped,      // The hub's hits for this origin do not repay the hop.
  kIsHub,
  kUsesHub,
};

struct HubDecision {
  HubVerdict verdict = HubVerdict::kOff;
  // The other PoPs that the edge asks, in order, before the upper tiers.
  std::vector<PopId> via;
  // The hub that the verdict is about, the path through it, and what the edge's hubs have counted.
  PopId hub = kNoPop;
  HubPath path;
  HubHits counted;
};

// Returns how `edge` uses hubs for an origin whose decision there is `decision`.
HubDecision HubsOf(PopId edge, const Decision& decision, const Plan& plan);

}  // namespace uptier
