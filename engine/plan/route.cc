#include "engine/plan/route.h"

#include <functional>
#include <string>

#include "base/stable_hash.h"
#include "engine/latency/ranking.h"
#include "engine/latency/round_trip.h"

namespace uptier {
namespace {

// Longer than any measured or estimated round trip.
constexpr double kUnknownMs = 1e9;

double Remoteness(PopId edge, PopId member, const Measurements& measurements) {
  if (edge == member) return -1;
  if (const std::optional<double> ms = RoundTripMs(edge, member, measurements)) return *ms;
  // Edges with no round trip to go by should not all choose the same member.
  return kUnknownMs + static_cast<uint16_t>(StableHash(measurements.pops()[edge].name +
                                                       measurements.pops()[member].name));
}

}  // namespace

Route RouteFrom(PopId edge, const UpperTiers& tiers, const Measurements& measurements) {
  Route route = {.primary = tiers.primary, .fallback = tiers.fallback};
  if (edge == kNoPop) return route;

  std::vector<Candidate> members;
  members.reserve(tiers.spread.size());
  for (const PopId pop : tiers.spread)
    members.push_back({pop, Remoteness(edge, pop, measurements)});
  SortByCost(members);
  if (!members.empty()) route.primary = members[0].pop;
  if (members.size() > 1) route.fallback = members[1].pop;

  for (const PopId hop : {route.primary, route.fallback}) {
    if (hop == edge || hop == kNoPop) break;
    route.via.push_back(hop);
  }
  return route;
}

std::vector<string_view> HopNames(const Route& route, const Inventory& pops,
                                  std::span<const PopId> hubs) {
  std::vector<string_view> names;
  names.reserve(hubs.size() + route.via.size() + 1);
  for (const PopId hub : hubs) names.push_back(pops.NameOf(hub));
  for (const PopId hop : route.via) {
    if (std::ranges::count(hubs, hop) == 0) names.push_back(pops.NameOf(hop));
  }
  names.push_back(kOriginHop);
  return names;
}

}  // namespace uptier
