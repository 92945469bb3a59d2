#include "engine/stability/sticky_hubs.h"

#include <algorithm>
#include <vector>

#include "engine/plan/hubs.h"
#include "engine/plan/tiers_in_use.h"

namespace uptier {

std::map<PopId, HubsByEdge> ChooseStickyHubs(const Plan& draft, ReplanReason reason,
                                             const Stability& stability) {
  if (!draft.overrides().AnyZoneUsesHubs()) return {};
  std::map<PopId, HubsByEdge> hubs = draft.overrides().choices->hubs;
  if (reason != ReplanReason::kRound) return hubs;

  const auto loyalty = [&](const StickyChoice& held, const HubPath& path) {
    return held.rounds_to_stay > 0 ? HubChooser::kAlwaysStayMs : stability.MarginMs(path.to_hub_ms);
  };
  HubChooser chooser;
  const std::vector<bool> in_use = UpperTiersInUse(draft);
  for (PopId upper_tier = 0; upper_tier < draft.pops().size(); ++upper_tier) {
    const Plan& own = draft.For(upper_tier);
    if (own.alarmed()) continue;
    HubsByEdge before = std::move(hubs[upper_tier]);
    HubsByEdge& after = hubs[upper_tier] =
        in_use[upper_tier] ? chooser.Reconsider(own, upper_tier, loyalty) : HubsByEdge();
    for (auto& [edge, choice] : after) {
      const StickyChoice& held = before[edge];
      if (held.primary == choice.primary) {
        choice.rounds_to_stay = std::max(0, held.rounds_to_stay - 1);
      } else if (held.primary != kNoPop) {
        choice.rounds_to_stay = std::min<int64_t>(stability.least_stay_rounds - 1, UINT8_MAX);
      }
    }
    if (after.empty()) hubs.erase(upper_tier);
  }
  return hubs;
}

}  // namespace uptier
