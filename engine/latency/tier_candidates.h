// The *tier candidates* are the PoPs that upper tiers are taken from where no measurement decides:
// by geography, or as a spread.

#pragma once

#include <utility>
#include <vector>

#include <optional>
#include <span>
#include "engine/policy.h"
#include "model/inventory.h"

namespace uptier {

// The PoPs of one tier in one contour.
struct TierCandidates {
  // All the PoPs, ordered so that the first few, however many, keep the contour's edges close to
  // one of them. The order depends on locations alone, so noise in the probes never reshuffles
  // it, and a PoP that drops out is replaced without disturbing the others.
  std::vector<PopId> spread_order;

  // The PoPs that have a location, packed so that finding the nearest is a quick scan.
  std::vector<std::pair<PopId, Location>> located;

  // `locations` has each PoP's location, where that is trusted.
  static TierCandidates Of(const Inventory& pops,
                           std::span<const std::optional<Location>> locations, ContourId contour,
                           int tier, const Policy& policy);
};

}  // namespace uptier
