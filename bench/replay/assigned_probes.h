// Scores the choice of vantage points on a recording in which many PoPs probed each address.

#pragma once

#include <cstdint>

#include "engine/latency/measurements.h"

namespace uptier::replay {

// Returns the verdict on the address of `facts`, had only `wanted` of the PoPs that probed it done
// so, chosen in two steps by the service's own code. No other sample is seen, so no PoP is vetted:
// `unprobed` must be the measurements of the same fleet with no probes.
// `seed` varies the choice, as another address would.
Anycast VerdictFromAssignedPops(const AddressFacts& facts, const Measurements& unprobed,
                                size_t wanted, uint64_t seed);

}  // namespace uptier::replay
