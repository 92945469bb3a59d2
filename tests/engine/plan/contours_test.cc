#include <memory>
#include <string>

#include "engine/plan/diff.h"
#include "engine/stability/hysteresis.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

constexpr char kWithIsle[] = R"(pop,latitude,longitude,tier,contour
FRA,50,9,1
SIN,1,104,1
AKL,-37,175,1,Isle
WLG,-41,175,1,isle
CHC,-43,173,2,isle
DUD,-46,170,3,isle
)";

std::string Inside(const Plan& plan, string_view origin, string_view zone = "") {
  return Summary(plan.For(plan.pops().Find("DUD")), origin, zone);
}

TEST(Contours, EachSideUsesItsOwnPopsUnderEveryBasis) {
  Scenario scenario = {.pops = kWithIsle, .hints = "shop,203.0.113.1,aws,ap-southeast-2\n"};
  scenario.Probe("192.0.2.1", "FRA=300 SIN=200 AKL=12 WLG=8 CHC=1");
  scenario.add_overrides = [](Overrides& overrides, const Inventory&) {
    overrides.origin_pins.Set({Ip("192.0.2.2")}, {"FRA", "WLG"});
  };
  const Plan plan = scenario.Build();
  EXPECT_EQ(Summary(plan, "192.0.2.1"), "probe SIN FRA");
  EXPECT_EQ(Inside(plan, "192.0.2.1"), "probe CHC WLG");
  EXPECT_EQ(Summary(plan, "203.0.113.1", "shop"), "hint SIN FRA");
  EXPECT_EQ(Inside(plan, "203.0.113.1", "shop"), "hint AKL WLG");
  EXPECT_EQ(Summary(plan, "192.0.2.2"), "pin FRA SIN");
  EXPECT_EQ(Inside(plan, "192.0.2.2"), "pin WLG AKL");
  EXPECT_EQ(Summary(plan, "203.0.113.1"), "spread FRA SIN");
  EXPECT_EQ(Inside(plan, "203.0.113.1"), "spread AKL WLG");
}

TEST(Contours, TurnToTier2AndThenToTheOriginButNeverToTheOutside) {
  Scenario scenario = {.pops = kWithIsle, .down = {"AKL", "WLG"}};
  EXPECT_EQ(Inside(scenario.Build(), "203.0.113.1"), "spread CHC");
  EXPECT_EQ(Inside(scenario.Build(), "198.18.0.1"), "range CHC -");
  scenario.down.emplace_back("CHC");
  EXPECT_EQ(Inside(scenario.Build(), "203.0.113.1"), "spread");
}

TEST(Contours, VoteApart) {
  Scenario scenario = {.pops = kWithIsle};
  for (const char* voter : {"198.18.0.1", "198.18.1.1", "198.18.2.1"})
    scenario.Probe(voter, "FRA=90 SIN=200 AKL=230 WLG=220 CHC=210");
  const Plan plan = scenario.Build();
  EXPECT_EQ(RegionSummary(plan, "aws:us-east-1"), "vote FRA SIN");
  EXPECT_EQ(RegionSummary(plan.In(1), "aws:us-east-1"), "vote CHC WLG");
}

TEST(Contours, KeepTheirOwnStickyChoicesAndTheirChangesReachWatchers) {
  const auto probed = [](const char* round_trips) {
    return Scenario{.pops = kWithIsle}.Probe("192.0.2.1", round_trips).Build();
  };
  const auto after = [](const Plan& before, const Plan& next) {
    Overrides overrides = next.overrides();
    overrides.choices = std::make_shared<const StickyChoices>(
        ApplyHysteresis(before, ReplanReason::kRound, {}, {}));
    overrides.choices = std::make_shared<const StickyChoices>(
        ApplyHysteresis(next.With(overrides, 2), ReplanReason::kRound, {}, {}));
    return next.With(overrides, 2);
  };
  const Plan first = probed("FRA=300 SIN=200 AKL=10 WLG=11");
  EXPECT_EQ(Inside(after(first, probed("FRA=300 SIN=200 AKL=11 WLG=10")), "192.0.2.1"),
            "probe AKL WLG");
  const Plan moved = after(first, probed("FRA=300 SIN=200 AKL=40 WLG=10"));
  EXPECT_EQ(Inside(moved, "192.0.2.1"), "probe WLG AKL");
  EXPECT_THAT(Diff(first, moved, 10).changed, testing::ElementsAre(OriginId{Ip("192.0.2.1")}));
}

}  // namespace
}  // namespace uptier
