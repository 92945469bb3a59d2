#include "engine/plan/miss_timing.h"

#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

MissTiming TimingAt(string_view edge, const Scenario& scenario, const NamedOrigin& origin) {
  const Plan plan = PlanWithOrigin(scenario.Build(), origin);
  const PopId id = plan.pops().Find(edge);
  return MissTimingOf(id, origin, plan.DecideAt(id, origin.id()), plan);
}

TEST(MissTiming, OnlyTheSpreadsMembersSampleAndOnlyAPlacedOriginThatLetsThemIn) {
  NamedOrigin origin = ShopOrigin({{kTimedFrontDoor}});
  const Scenario placed = WithTimings(kBackendInSingapore);
  EXPECT_EQ(TimingAt("FRA", {}, origin), MissTiming::kTimesFetches);
  EXPECT_EQ(TimingAt("FRA", placed, origin), MissTiming::kAlsoSamples);
  EXPECT_EQ(TimingAt("JNB", placed, origin), MissTiming::kTimesFetches);
  origin.registration.upper_tiers_only = true;
  EXPECT_EQ(TimingAt("FRA", placed, origin), MissTiming::kTimesFetches);
}

TEST(MissTiming, NothingIsTimedThatIsPlacedAnotherWay) {
  NamedOrigin origin = ShopOrigin({{kTimedFrontDoor}});
  EXPECT_EQ(TimingAt("FRA", {.hints = "shop,203.0.113.10,aws,us-east-1\n"}, origin),
            MissTiming::kNone);
  EXPECT_EQ(TimingAt("FRA", {}, ShopOrigin({{"192.0.2.1"}})), MissTiming::kNone);
  origin.registration.probe_path = "/probe";
  EXPECT_EQ(TimingAt("FRA", {}, origin), MissTiming::kNone);
}

}  // namespace
}  // namespace uptier
