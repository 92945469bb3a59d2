// How much weight each PoP carries. rebalance.h moves what is over its capacity.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/plan/sticky_choices.h"
#include "model/weights.h"

namespace uptier {

// The plan's origins, less an address's general entry where zones have their own for it.
std::vector<OriginId> OriginsInUse(const Plan& plan);

// Where the weight of a plan's origins lies. An address that a named origin has is not counted
// again by itself.
struct Loads {
  std::map<OriginId, double> selections;  // What follows each contest, and so can be moved.

  // For each PoP, what hints, ranges, pins and spreads put there.
  std::vector<double> fixed;

  // What that leaves of each one's capacity. Infinite if it has none.
  std::vector<double> Room(const Inventory& pops) const;
};

Loads LoadsOf(const Plan& plan, const Weights& weights);

// For each PoP of every contour, all that a finished plan puts there.
std::vector<double> WeightOnEach(const Plan& plan, const Weights& weights);

// A line for each PoP that a finished plan leaves over its capacity.
std::vector<std::string> CapacityWarnings(const Plan& plan, const Weights& weights);

}  // namespace uptier
