#include "engine/plan/origin_access.h"

#include <algorithm>

#include "base/runs.h"

namespace uptier {

OriginAccess::OriginAccess(const Plan& plan, const NamedOrigin& origin) : plan_(plan) {
  if (!origin.registration.upper_tiers_only) return;
  const Pin pin = plan.overrides().origin_pins.For(origin.id(), plan.pops());
  for (ContourId contour = 0; contour < plan.pops().contours(); ++contour) {
    UpperTiers& tiers = allowed_.emplace_back();
    for (const PopId pop : {pin.primary, pin.fallback}) {
      if (pop != kNoPop && plan.pops().ContourOf(pop) == contour)
        (tiers.primary == kNoPop ? tiers.primary : tiers.fallback) = pop;
    }
    if (!tiers.none()) continue;
    const Decision decision = plan.In(contour).Decide(origin.id());
    tiers = decision.usual.value_or(decision.tiers);
  }
}

bool OriginAccess::Allows(PopId pop) const {
  return !restricted() || (pop != kNoPop && allowed_[plan_.pops().ContourOf(pop)].Has(pop));
}

Route OriginAccess::RouteOf(PopId edge, const Decision& decision) const {
  Route route = RouteFrom(edge, decision.tiers, plan_.measurements());
  if (!restricted() || edge == kNoPop || decision.basis == Basis::kRefused) return route;
  std::erase_if(route.via, [&](PopId hop) { return !Allows(hop); });
  if (Allows(edge)) return route;

  // The edge has no other way to the origin, so it tries even a PoP that is drained or down.
  const UpperTiers& allowed = allowed_[plan_.pops().ContourOf(edge)];
  Route rest = RouteFrom(edge, allowed, plan_.measurements());
  std::erase_if(rest.via, [&](PopId hop) { return std::ranges::count(route.via, hop) > 0; });
  rest.via.insert(rest.via.begin(), route.via.begin(), route.via.end());
  return rest;
}

std::vector<IpAddress> OriginAccess::Addresses() const {
  std::vector<IpAddress> addresses;
  for (const auto& [name, node] : plan_.deployment().nodes) {
    if (Allows(plan_.pops().Find(node.pop))) addresses.push_back(node.address);
  }
  SortAndDeduplicate(addresses);
  return addresses;
}

}  // namespace uptier
