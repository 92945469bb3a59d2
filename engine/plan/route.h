// A *route* is a decision as one edge follows it: the hops that the edge tries, in order.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/latency/measurements.h"
#include "engine/plan/decision.h"

namespace uptier {

struct Route {
  // The decision's primary and fallback, or for a spread the edge's two nearest members.
  PopId primary = kNoPop;
  PopId fallback = kNoPop;
  // The PoPs to try, in order, before the origin itself. An edge that is the primary has none, and
  // one that is the fallback has only the primary, so no route leads back to where it began.
  std::vector<PopId> via;
};

// Returns the route of `edge`. For kNoPop, it has the primary and fallback of `tiers`, and no
// `via`.
Route RouteFrom(PopId edge, const UpperTiers& tiers, const Measurements& measurements);

// Returns the names of `hubs` and of the PoPs in `route.via`, each once, followed by kOriginHop.
std::vector<string_view> HopNames(const Route& route, const Inventory& pops,
                                  std::span<const PopId> hubs = {});

}  // namespace uptier
