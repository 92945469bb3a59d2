#include "engine/stability/capacity.h"

#include "engine/stability/rebalance.h"
#include "tests/support/hub_fleet.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Scenario FleetWithCapacity() { return {.pops = "pop,lat,lon,capacity\nA,,,3\nB,,,\n"}; }

TEST(Capacity, AnAddressIsNotCountedAgainBesideItsZonesOrItsNamedOrigin) {
  Scenario scenario = FleetWithCapacity().Probe("192.0.2.1", "A=1 B=9");
  EXPECT_THAT(WeightOnEach(PlanWithOrigin(scenario.Build(), ShopOrigin({{"192.0.2.1"}})), {}),
              ElementsAre(1, 0));
  scenario.hints = "shop,192.0.2.1,aws,us-east-1\n";
  EXPECT_THAT(OriginsInUse(scenario.Build()), ElementsAre(OriginId{Ip("192.0.2.1"), ShopZone()}));
}

TEST(Capacity, ASpreadIsAFixedLoadThatItsMembersShare) {
  const Plan plan =
      FleetWithCapacity().Probe("192.0.2.1", "A=1 B=9").Probe("203.0.113.1", "A=1 B=9").Build();
  const Loads loads = LoadsOf(plan, {{{Ip("203.0.113.1")}, 4}});
  EXPECT_THAT(loads.fixed, ElementsAre(2, 2));
  EXPECT_EQ(loads.selections.at({Ip("192.0.2.1")}), 1);
  EXPECT_THAT(loads.Room(plan.pops()), ElementsAre(1, kInfinity));
}

TEST(Capacity, OriginsThatAreNotListedWeighWhatTheirMissesSay) {
  const OriginId busy = {.hostname = "busy.example"};
  Plan plan =
      FleetWithCapacity().Probe("192.0.2.1", "A=1 B=9").Probe("192.0.2.2", "A=9 B=1").Build();
  plan = PlanWithOrigin(plan, ShopOrigin({{"192.0.2.1"}}, busy.hostname));
  plan = PlanWithOrigin(plan, ShopOrigin({{"192.0.2.2"}}));
  const auto loads = [&](double busy_misses, double other_misses, const Weights& weights) {
    return WeightOnEach(WithChoices(plan,
                                    [&](StickyChoices& choices) {
                                      choices.demand.by_origin = {
                                          {busy, busy_misses},
                                          {{.hostname = kShopHostname}, other_misses}};
                                    }),
                        weights);
  };
  using testing::DoubleNear;
  EXPECT_THAT(loads(9, 1, {}), ElementsAre(1, 1));
  EXPECT_THAT(loads(9000, 1000, {}), ElementsAre(DoubleNear(1.8, 0.01), DoubleNear(0.2, 0.01)));
  EXPECT_THAT(loads(9000, 1000, {{busy, 90}}), ElementsAre(90, DoubleNear(10, 0.1)));
}

TEST(Capacity, WarnsOnlyOfAPopThatIsOverIt) {
  const Plan plan = FleetWithCapacity().Probe("192.0.2.1", "A=1 B=9").Build();
  EXPECT_THAT(CapacityWarnings(plan, {{{Ip("192.0.2.1")}, 3}}), IsEmpty());
  EXPECT_THAT(CapacityWarnings(plan, {{{Ip("192.0.2.1")}, 5}}),
              ElementsAre(HasSubstr("A is over its capacity of 3 by 2")));
}

}  // namespace
}  // namespace uptier
