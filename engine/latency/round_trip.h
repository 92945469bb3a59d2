// Round trips between two places, measured or estimated.

#pragma once

#include <optional>

#include "base/geo.h"
#include "engine/latency/measurements.h"
#include "engine/policy.h"

namespace uptier {

// An estimate from the distance. Nothing if either place is unknown.
std::optional<double> RoundTripMs(const std::optional<Location>& from,
                                  const std::optional<Location>& to);

// As measured, or failing that, as estimated.
std::optional<double> RoundTripMs(PopId from, PopId to, const Measurements& measurements);

}  // namespace uptier
