#include "engine/plan/hubs.h"

#include "absl/strings/match.h"
#include "engine/plan/diff.h"
#include "tests/support/hub_fleet.h"

namespace uptier {
namespace {

Plan WithDemandAt(const Plan& plan, string_view edge) {
  return WithChoices(
      plan, [&](StickyChoices& choices) { choices.demand.by_edge[plan.pops().Find(edge)] = 1000; });
}

TEST(Hubs, FarNeighboursShareOneAndOtherEdgesHaveNone) {
  const Plan plan = HubFleet();
  EXPECT_EQ(HubNames(plan, "SYD"), "itself");
  EXPECT_EQ(HubNames(plan, "BNE"), "SYD MEL");
  EXPECT_EQ(HubNames(plan, "MEL"), "SYD");
  EXPECT_EQ(HubsAt(plan, "AMS").verdict, HubVerdict::kNearEnough);
  EXPECT_EQ(HubsAt(plan, "GRU").verdict, HubVerdict::kNoneSuits);
}

TEST(Hubs, NoTwoEdgesFallBackOnEachOther) {
  const Plan plan = HubFleet("", "CBR,-35.3,149.2,1\n");
  std::map<std::string, std::string> hubs;
  for (const char* edge : {"CBR", "MEL", "SYD"}) hubs[edge] = HubNames(plan, edge);
  for (const auto& [edge, own] : hubs) {
    for (const auto& [other, others] : hubs)
      EXPECT_FALSE(absl::StrContains(own, other) && absl::StrContains(others, edge))
          << edge << " " << other;
  }
}

TEST(Hubs, TheZonesSwitchStartsOff) {
  Overrides overrides = HubFleet().overrides();
  overrides.zone_settings = {};
  EXPECT_EQ(HubsAt(HubFleet().With(overrides, 2), "BNE").verdict, HubVerdict::kOff);
}

TEST(Hubs, DemandDrawsTheHubToItself) {
  EXPECT_EQ(HubNames(WithDemandAt(HubFleet(), "MEL"), "SYD"), "MEL");
}

TEST(Hubs, ProbesThatShowADetourOverruleTheMap) {
  EXPECT_EQ(HubNames(HubFleet("SYD,FRA,400\n"), "BNE"), "MEL");
}

TEST(Hubs, OneThatIsDrainedDownOrWithoutTheModuleGivesWay) {
  const Plan plan = HubFleet();
  const PopId sydney = plan.pops().Find("SYD");
  Overrides drained = plan.overrides();
  drained.down = {sydney};
  const Plan old =
      WithChoices(plan, [&](StickyChoices& choices) { choices.demand.without_module = {sydney}; });
  for (const Plan& changed :
       {plan.With(drained, 2), old, PlanWithHealth(plan, {.pops = {{"syd", Outage::kDown}}}),
        PlanWithHealth(plan, {.cuts = {{"bne", "syd"}}})}) {
    EXPECT_EQ(HubNames(changed, "BNE"), "MEL");
    EXPECT_THAT(DiffNamedOrigins(plan, changed, 0).changed, testing::SizeIs(1));
  }
}

TEST(Hubs, OneIsDroppedOnlyOnceItsHitsClearlyDoNotRepayTheHop) {
  const Plan plan = HubFleet();
  const auto verdict = [&](HubHits counted) {
    const Plan judged = WithChoices(plan, [&](StickyChoices& choices) {
      choices.demand.at_hubs[{.hostname = kShopHostname}][plan.pops().Find("SYD")] = counted;
    });
    return HubsAt(judged, "BNE").verdict;
  };
  EXPECT_EQ(verdict({199, 0}), HubVerdict::kUsesHub);
  EXPECT_EQ(verdict({200, 0}), HubVerdict::kDropped);
  EXPECT_EQ(verdict({10'000, 100}), HubVerdict::kDropped);
  EXPECT_EQ(verdict({10'000, 2000}), HubVerdict::kUsesHub);
}

}  // namespace
}  // namespace uptier
