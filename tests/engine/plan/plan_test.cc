#include "engine/plan/plan.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

constexpr char kSpread[] = "spread FRA IAD NRT ORD SIN";

std::string Probed(string_view round_trips, string_view ip = "192.0.2.1") {
  return Summary(Scenario().Probe(ip, round_trips).Build(), ip);
}

TEST(Plan, FallbackIsInAnotherFacility) {
  EXPECT_EQ(Probed("IAD=2 IAD2=1 ORD=20"), "probe IAD2 ORD");
}

TEST(Plan, Tier3NeverWins) { EXPECT_EQ(Probed("JNB=1 FRA=150 SIN=160"), "probe FRA SIN"); }

TEST(Plan, LossCountsAgainstAPop) {
  EXPECT_EQ(Probed("IAD=5 IAD=5 IAD= ORD=20 ORD=20 FRA=200"), "probe ORD IAD");
}

TEST(Plan, AnUnmeasuredFallbackIsTheNearestThatIsNotKnownToFail) {
  EXPECT_EQ(Probed("IAD=1 IAD2=2"), "probe IAD ORD");
  EXPECT_EQ(Probed("IAD=1 IAD2=2 ORD="), "probe IAD FRA");
}

TEST(Plan, FallbackIsEmptyInAFleetOfOneFacility) {
  Scenario scenario = {.pops = "pop,lat,lon,facility\nA,1,1,Hall\nB,1,1,hall\n"};
  EXPECT_EQ(Summary(scenario.Probe("192.0.2.1", "A=2 B=1").Build(), "192.0.2.1"), "probe B -");
}

TEST(Plan, TooFewProbesFallBackOnTheRange) {
  EXPECT_EQ(Probed("ORD=200", "198.18.128.1"), "range SIN NRT");
  EXPECT_EQ(Probed("ORD= SIN=", "198.18.128.1"), "range SIN NRT");
  EXPECT_EQ(Probed("ORD=200"), kSpread);
}

TEST(Plan, AnycastAndFrontDoorsAreSpread) {
  EXPECT_EQ(Probed("ORD=1 SIN=1", "198.18.0.1"), kSpread);
  EXPECT_EQ(Probed("ORD=1 IAD=20", "203.0.113.1"), kSpread);
}

TEST(Plan, AHintAppliesToItsZoneAlone) {
  Scenario scenario = {.hints = "shop,203.0.113.1,aws,ap-southeast-1\n"};
  const Plan plan = scenario.Probe("203.0.113.1", "ORD=1 SIN=2").Build();
  EXPECT_EQ(Summary(plan, "203.0.113.1", "SHOP"), "hint SIN NRT");
  EXPECT_EQ(Summary(plan, "203.0.113.1", "blog"), kSpread);
  EXPECT_FALSE(plan.Decide({Ip("203.0.113.1"), Zone::Parse("shop").value()}).hint_contradicted);
}

TEST(Plan, AContradictedHintIsFollowedAndFlagged) {
  Scenario scenario = {.hints = "shop,192.0.2.1,aws,ap-southeast-1\n"};
  const Plan plan = scenario.Probe("192.0.2.1", "ORD=1 IAD=20").Build();
  EXPECT_EQ(Summary(plan, "192.0.2.1", "shop"), "hint SIN NRT");
  EXPECT_TRUE(plan.Decide({Ip("192.0.2.1"), Zone::Parse("shop").value()}).hint_contradicted);
}

TEST(Plan, EveryBasisPassesOverAPopThatCannotReachTheOrigin) {
  Scenario scenario = {.hints =
                           "a,203.0.113.1,aws,ap-southeast-1\na,2001:db8::1,aws,ap-northeast-1\n"};
  const Plan plan = scenario.Probe("203.0.113.1", "ORD=1 SIN=").Build();
  EXPECT_EQ(Summary(plan, "203.0.113.1", "a"), "hint NRT FRA");
  EXPECT_EQ(Summary(plan, "203.0.113.1"), "spread FRA IAD NRT ORD");
  EXPECT_EQ(Summary(plan, "2001:db8::1", "a"), "hint SIN FRA");
}

TEST(Plan, ADownPopIsReplacedEverywhere) {
  Scenario scenario = {.down = {"IAD"}};
  const Plan plan = scenario.Probe("192.0.2.1", "IAD=1 ORD=20 FRA=90").Build();
  EXPECT_EQ(Summary(plan, "192.0.2.1"), "probe ORD FRA");
  EXPECT_EQ(Summary(plan, "198.18.0.1"), "range ORD FRA");
  EXPECT_EQ(Summary(plan, "192.0.2.2"), "spread FRA NRT ORD SIN");
}

TEST(Plan, APinComesFirstButIsPassedOverLikeAnyChoice) {
  Scenario scenario = {.hints = "shop,192.0.2.1,aws,ap-southeast-1\n"};
  scenario.Probe("192.0.2.1", "IAD=1 ORD=20").add_overrides = [](Overrides& overrides,
                                                                 const Inventory& pops) {
    overrides.origin_pins.Set({Ip("192.0.2.1")}, {pops[pops.Find("FRA")].name});
    overrides.region_pins["aws:us-east-1"] = {pops.Find("SIN"), pops.Find("HKG")};
  };
  EXPECT_EQ(Summary(scenario.Build(), "192.0.2.1"), "pin FRA IAD");
  EXPECT_EQ(Summary(scenario.Build(), "192.0.2.1", "shop"), "pin FRA SIN");
  EXPECT_EQ(Summary(scenario.Build(), "198.18.0.1"), "range SIN HKG");
  scenario.down = {"FRA", "SIN"};
  EXPECT_EQ(Summary(scenario.Build(), "192.0.2.1"), "probe IAD ORD");
  EXPECT_EQ(RegionSummary(scenario.Build(), "aws:us-east-1"), "pin HKG IAD");
}

TEST(Plan, ListsZonesThatHaveAHintOrTimings) {
  Scenario scenario = {.hints = "hinted,192.0.2.1,aws,us-east-1\nhinted,192.0.2.2,aws,us-east-1\n"};
  scenario.Probe("192.0.2.1", "IAD=1", ",timed,50").Probe("192.0.2.1", "IAD=1", ",named");
  std::vector<std::string> ids;
  for (const OriginId& origin : scenario.Build().Origins()) ids.push_back(origin.ToString());
  EXPECT_THAT(ids, testing::ElementsAre("192.0.2.1", "hinted/192.0.2.1", "timed/192.0.2.1",
                                        "hinted/192.0.2.2"));
}

}  // namespace
}  // namespace uptier
