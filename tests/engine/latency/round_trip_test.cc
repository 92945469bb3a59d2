#include "engine/latency/round_trip.h"

#include <optional>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

TEST(RoundTrip, AnEstimateAllowsForAPathLongerThanTheGreatCircle) {
  EXPECT_NEAR(RoundTripMs(Location(0, 0), Location(0, 90)).value_or(0), 98 * kPathStretch, 0.1);
  EXPECT_FALSE(RoundTripMs(Location(0, 0), std::nullopt));
}

TEST(RoundTrip, AMeasurementFromEitherEndComesBeforeAnEstimate) {
  const Plan plan =
      Scenario{.pops = "pop,lat,lon\nA,0,0\nB,0,90\nC,0,-90\nD,,\n"}.Probe("A", "B=300").Build();
  const auto ms = [&](PopId from, PopId to) {
    return RoundTripMs(from, to, plan.measurements()).value_or(-1);
  };
  EXPECT_EQ(ms(0, 1), 300);
  EXPECT_EQ(ms(1, 0), 300);
  EXPECT_NEAR(ms(0, 2), 147, 0.1);
  EXPECT_EQ(ms(0, 3), -1);
  EXPECT_EQ(ms(3, 3), 0);
}

}  // namespace
}  // namespace uptier
