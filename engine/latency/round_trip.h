// Round trips between two places, measured or estimated.

#pragma once

#include <optional>

#include "base/geo.h"
#include "engine/latency/measurements.h"
#include "engine/policy.h"

namespace uptier {

// Returns a round trip estimated from the distance, or nullopt if either place is unknown.
std::optional<double> RoundTripMs(const std::optional<Location>& from,
                                  const std::optional<Location>& to);

// Returns the measured cost between two PoPs, or failing that an estimate from their trusted
// locations, or nullopt if there is neither.
std::optional<double> RoundTripMs(PopId from, PopId to, const Measurements& measurements);

}  // namespace uptier
