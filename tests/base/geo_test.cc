#include "base/geo.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Location, MeasuresTheGreatCircle) {
  EXPECT_NEAR(Location(51.5, -0.13).KmTo({40.71, -74.01}), 5570, 5);
  EXPECT_NEAR(Location(0, 179.5).KmTo({0, -179.5}), 111.2, 0.1);
  EXPECT_NEAR(Location(90, 0).KmTo({-90, 0}), kHalfCircumferenceKm, 0.1);
}

TEST(Location, TheQuickBoundIsNeverLessAndAtMostANinthMore) {
  const Location from(10, 0);
  for (int degrees = 1; degrees <= 180; ++degrees) {
    const Location to(10 - degrees / 9.0, degrees);
    EXPECT_GE(from.KmToAtMost(to), from.KmTo(to)) << degrees;
    EXPECT_LE(from.KmToAtMost(to), from.KmTo(to) * 10 / 9) << degrees;
  }
}

}  // namespace
}  // namespace uptier
