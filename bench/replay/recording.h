// Recorded probes, cut into the rounds that the service would have seen.

#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "probes/sample.h"

namespace uptier::replay {

struct Round {
  absl::Time time;  // The time of the newest sample.
  std::vector<Sample> samples;
};

// Returns the rounds, oldest first. Samples with no time are current, and so join the last round.
std::vector<Round> SplitIntoRounds(std::vector<Sample> samples, absl::Duration interval);

// Returns how complete the rounds are: of the PoPs that ever probe an address, the mean share that
// do so in a round which has that address.
double ShareOfProbersInARound(const std::vector<Round>& rounds);

// For each PoP, its round trip to one origin, or NaN where that is not known.
using Costs = std::vector<float>;
using CostsByAddress = absl::flat_hash_map<IpAddress, Costs>;

// Returns the median of each PoP's answered probes to each address in the round.
CostsByAddress RoundTripsIn(const Round& round, PopId fleet_size);

// Returns the PoP of tier 1 or 2 that costs least, or kNoPop.
PopId Cheapest(const Costs& costs, const Inventory& pops);

}  // namespace uptier::replay
