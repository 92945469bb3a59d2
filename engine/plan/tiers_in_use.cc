#include "engine/plan/tiers_in_use.h"

#include <ranges>

namespace uptier {

std::vector<bool> UpperTiersInUse(const Plan& plan) {
  const Inventory& pops = plan.pops();
  std::vector<bool> in_use(pops.size());
  const auto add = [&](const auto& tiers) {
    for (const PopId pop : {tiers.primary, tiers.fallback}) {
      if (pop != kNoPop) in_use[pop] = true;
    }
  };
  for (ContourId contour = 0; contour < pops.contours(); ++contour) {
    const Plan& own = plan.In(contour);
    for (const auto& [address, choice] : own.choices().addresses) add(choice);
    for (const auto& [selection, choice] : own.choices().others) add(choice);
    for (RegionId region = 0; region < plan.catalogue().size(); ++region)
      add(own.ForRegion(region).tiers);
    const UpperTiers unplaced = own.Decide({AnyAddress()}).tiers;
    for (const PopId pop : unplaced.spread) in_use[pop] = true;
  }
  for (const HubsByEdge& hubs : std::views::values(plan.choices().hubs)) {
    for (const auto& [edge, choice] : hubs) add(choice);
  }
  for (const auto& [origin, pin] : plan.overrides().origin_pins.all()) add(pin.In(pops));
  for (const Parents& parents : std::views::values(plan.deployment().cutover.parents))
    add(Pin{pops.Find(parents.primary), pops.Find(parents.fallback)});
  return in_use;
}

}  // namespace uptier
