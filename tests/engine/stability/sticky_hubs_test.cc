#include "engine/stability/sticky_hubs.h"

#include "tests/support/hub_fleet.h"

namespace uptier {
namespace {

Plan AfterRound(const Plan& plan, double misses_in_melbourne, double misses_in_sydney,
                ReplanReason reason = ReplanReason::kRound) {
  const Plan draft = WithChoices(plan, [&](StickyChoices& choices) {
    choices.demand.by_edge = {{plan.pops().Find("MEL"), misses_in_melbourne},
                              {plan.pops().Find("SYD"), misses_in_sydney}};
  });
  return WithChoices(
      draft, [&](StickyChoices& choices) { choices = ApplyHysteresis(draft, reason, {}, {}); });
}

TEST(StickyHubs, AHubMovesOnlyAtARoundForAClearGainAndThenStays) {
  Plan plan = AfterRound(HubFleet(), 0, 1000);
  ASSERT_EQ(HubNames(plan, "SYD"), "itself");
  EXPECT_EQ(HubNames(AfterRound(plan, 1000, 1000), "SYD"), "itself");
  EXPECT_EQ(HubNames(AfterRound(plan, 1000, 0, ReplanReason::kSameEvidence), "SYD"), "itself");

  plan = AfterRound(plan, 1000, 0);
  for (int round = 0; round < Stability().least_stay_rounds; ++round) {
    EXPECT_EQ(HubNames(plan, "MEL"), "itself") << round;
    plan = AfterRound(plan, 0, 1000);
  }
  EXPECT_EQ(HubNames(plan, "SYD"), "itself");
}

}  // namespace
}  // namespace uptier
