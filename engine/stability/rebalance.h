// Moves origins off the PoPs that are over capacity, at the least cost in latency. A PoP's *room*
// is the weight that it can take.

#pragma once

#include <limits>
#include <span>
#include <vector>

#include "engine/latency/ranking.h"

namespace uptier {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The tolerance with which weights are compared, since their sums are not exact.
inline constexpr double kWeightSlack = 1e-9;

// An origin that rebalancing may move.
struct WeightedOrigin {
  std::vector<Candidate> options;  // The PoPs that may be its primary.
  double weight;
  PopId pop;  // The current primary, which is one of `options`.
};

// Changes the `pop` of `origins` until the weight on each PoP fits its `room`, or no move helps.
// Each step takes the cheapest chain of moves, in which one origin makes way for the next. If the
// weights are equal and each origin starts at its best PoP, that gives the least total cost.
void RebalanceToCapacity(std::span<WeightedOrigin> origins, std::vector<double> room);

}  // namespace uptier
