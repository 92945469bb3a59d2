// Round trips between two places, measured or estimated.

#pragma once

#include <optional>

#include "base/geo.h"
#include "engine/latency/measurements.h"

namespace uptier {

// Real paths are about this much longer than the great circle. It puts estimates and measurements
// on one scale.
inline constexpr double kPathStretch = 1.5;

// An estimate from the distance. Nothing if either place is unknown.
std::optional<double> RoundTripMs(const std::optional<Location>& from,
                                  const std::optional<Location>& to);

// As measured, or failing that, as estimated.
std::optional<double> RoundTripMs(PopId from, PopId to, const Measurements& measurements);

}  // namespace uptier
