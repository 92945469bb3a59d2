// A decision as one edge sees it.

#pragma once

#include <optional>
#include <vector>

#include "engine/latency/measurements.h"
#include "engine/plan/decision.h"

namespace uptier {

struct Route {
  // The decision's own, or for a spread the edge's two nearest members.
  PopId primary = kNoPop;
  PopId fallback = kNoPop;
  // The PoPs to try, in order, before the origin itself. The primary has none, and the fallback has
  // only the primary, so no route leads back to where it began.
  std::vector<PopId> via;
};

// With kNoPop as the edge, this gives the decision's primary and fallback, and no `via`.
Route RouteFrom(PopId edge, const UpperTiers& tiers, const Measurements& measurements);

// The names of `via`, then kOriginHop.
std::vector<string_view> HopNames(const Route& route, const Inventory& pops);

}  // namespace uptier
