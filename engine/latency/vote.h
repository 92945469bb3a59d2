// The weighted vote by which a region's probed origins choose its upper tiers.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/policy.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

struct Tally {
  PopId pop;
  double weight = 0;
  double uncapped_weight = 0;  // Before any zone's share was capped.
  double behind_ms = 0;        // Its mean cost above the best PoP, on the ballots that measured it.
};

struct Vote {
  size_t ballots = 0;
  // Every PoP that a ballot ranked, heaviest first. Those with no weight follow by `behind_ms`.
  std::vector<Tally> tallies;
};

// Each /24 or /48 among `voters` casts one ballot, so that a crowded subnet cannot decide a region.
// Ballots follow measurements alone: a hint or a drain never changes one, or a guess would confirm
// itself. Only the PoPs of `contour` count. `addresses` is sorted.
Vote CountVote(std::span<const ProbedAddress* const> addresses, const Inventory& pops,
               ContourId contour, const Policy& policy);

}  // namespace uptier
