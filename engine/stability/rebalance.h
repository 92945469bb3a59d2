// Fits weights into PoPs' room, at the least cost in latency.

#pragma once

#include <limits>
#include <span>
#include <vector>

#include "engine/latency/ranking.h"

namespace uptier {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Sums of weights are not exact.
inline constexpr double kWeightSlack = 1e-9;

struct WeightedOrigin {
  std::vector<Candidate> options;
  double weight;
  PopId pop;  // One of the options.
};

// Moves tenants until each PoP's fit its room, or no move helps. It takes the cheapest chain of
// moves each time, in which one tenant makes way for the next. With equal weights, from a start at
// each one's best, that gives the least total cost.
void RebalanceToCapacity(std::span<WeightedOrigin> origins, std::vector<double> room);

}  // namespace uptier
