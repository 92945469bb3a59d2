// The weighted vote by which a region's probed origins choose its upper tiers.
//
// Each probed subnet casts a *ballot*, which ranks the PoPs and gives weight to the best two.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/policy.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

// One PoP's result in a vote.
struct Tally {
  PopId pop;
  double weight = 0;
  double uncapped_weight = 0;  // Before any zone's share was capped.
  // The PoP's mean cost above the best PoP, on the ballots that ranked it.
  double behind_ms = 0;
};

struct Vote {
  size_t ballots = 0;
  // Every PoP that a ballot ranked, heaviest first. PoPs with no weight follow by `behind_ms`.
  std::vector<Tally> tallies;
};

// Returns the vote of one region's `addresses`, which must be sorted, and in `probes`. Only the
// PoPs of `contour` are ranked.
//
// Each /24 or /48 casts one ballot, so that a crowded subnet cannot decide a region. Ballots follow
// measurements alone: a hint or a drain never changes one, or a guess would confirm itself.
Vote CountVote(std::span<const ProbedAddress* const> addresses, const Aggregate& probes,
               const Inventory& pops, ContourId contour, const Policy& policy);

}  // namespace uptier
