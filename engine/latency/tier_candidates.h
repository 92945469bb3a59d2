// The PoPs that geography and spreads choose from.

#pragma once

#include <utility>
#include <vector>

#include "engine/policy.h"
#include "model/inventory.h"

namespace uptier {

// The PoPs of one tier in one contour.
struct TierCandidates {
  // All of them, in an order of which any beginning keeps the contour's edges close to a member. It
  // depends on the inventory alone, so noise in the probes never reshuffles it, and a PoP that
  // drops out is replaced without disturbing the others.
  std::vector<PopId> spread_order;

  // Those that have a location, packed so that finding the nearest is a quick scan.
  std::vector<std::pair<PopId, Location>> located;

  static TierCandidates Of(const Inventory& pops, ContourId contour, int tier,
                           const Policy& policy);
};

}  // namespace uptier
