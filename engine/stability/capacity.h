// How much weight each PoP carries. An origin's weight (model/weights.h) falls on its primary, or
// evenly on the members of its spread. rebalance.h moves what is over a PoP's capacity.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/plan/sticky_choices.h"
#include "model/weights.h"

namespace uptier {

// Returns the plan's origins, less an address's entry with no zone where a zone has its own.
std::vector<OriginId> OriginsInUse(const Plan& plan);

// Where the weight of a plan's origins lies. An address that a named origin has is not counted
// again by itself.
struct Loads {
  // The weight that follows each selection, and so can be moved.
  std::map<OriginId, double> selections;

  // For each PoP, the weight that hints, ranges, pins and spreads put there.
  std::vector<double> fixed;

  // Returns, for each PoP, its capacity less its fixed weight. With no capacity, that is infinite.
  std::vector<double> Room(const Inventory& pops) const;
};

Loads LoadsOf(const Plan& plan, const Weights& weights);

// Returns, for each PoP of every contour, all the weight that a finished plan puts there.
std::vector<double> WeightOnEach(const Plan& plan, const Weights& weights);

// Returns a warning for each PoP that a finished plan leaves over its capacity.
std::vector<std::string> CapacityWarnings(const Plan& plan, const Weights& weights);

}  // namespace uptier
