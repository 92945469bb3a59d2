// Places on the globe, and how far apart they are.

#pragma once

#include <array>
#include <cmath>
#include <numbers>

namespace uptier {

// No two places are further apart than this.
inline constexpr double kHalfCircumferenceKm = 20015.1;

// The greatest distance that one millisecond of round trip can reach. Light in fibre travels at c /
// 1.468, and has to come back.
inline constexpr double kKmPerRoundTripMs = 299.792458 / 1.468 / 2;

// A point on the globe, which is taken to be a sphere.
class Location {
 public:
  // The coordinates are in degrees north and east.
  Location(double latitude, double longitude);

  double latitude() const { return latitude_; }
  double longitude() const { return longitude_; }

  // Returns the great-circle distance to `other`.
  double KmTo(const Location& other) const;

  // Returns an upper bound on KmTo that is at most a ninth too high, and needs no trigonometry. The
  // bound is the arcsine's series, with all its later terms counted as the fourth.
  double KmToAtMost(const Location& other) const {
    const double half_chord = std::sqrt(ChordSquaredTo(other)) / 2;
    const double square = half_chord * half_chord;
    constexpr double kLaterTerms = std::numbers::pi / 2 - 1 - 1.0 / 6 - 3.0 / 40;
    const double arcsine =
        half_chord * (1 + square * (1.0 / 6 + square * (3.0 / 40 + square * kLaterTerms)));
    return arcsine * (2 * kHalfCircumferenceKm / std::numbers::pi) + 1e-6;
  }

  // Returns the squared chord to `other` on a unit sphere, which orders places as KmTo does at a
  // fraction of the cost.
  double ChordSquaredTo(const Location& other) const {
    const double x = unit_vector_[0] - other.unit_vector_[0];
    const double y = unit_vector_[1] - other.unit_vector_[1];
    const double z = unit_vector_[2] - other.unit_vector_[2];
    return x * x + y * y + z * z;
  }

 private:
  double latitude_;
  double longitude_;
  std::array<double, 3> unit_vector_;  // Kept so that a distance costs one trigonometric call.
};

}  // namespace uptier
