#include "base/geo.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace uptier {
namespace {

constexpr double kEarthRadiusKm = kHalfCircumferenceKm / std::numbers::pi;

std::array<double, 3> UnitVector(double latitude, double longitude) {
  const double north = latitude * std::numbers::pi / 180;
  const double east = longitude * std::numbers::pi / 180;
  return {std::cos(north) * std::cos(east), std::cos(north) * std::sin(east), std::sin(north)};
}

}  // namespace

Location::Location(double latitude, double longitude)
    : latitude_(latitude), longitude_(longitude), unit_vector_(UnitVector(latitude, longitude)) {}

double Location::KmTo(const Location& other) const {
  // This uses the chord, because the dot product loses precision between close places.
  return 2 * kEarthRadiusKm * std::asin(std::min(1.0, std::sqrt(ChordSquaredTo(other)) / 2));
}

}  // namespace uptier
