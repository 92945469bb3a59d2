#include "engine/explain/explanation.h"

#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TEST(Explanation, ListsEveryPopThatProbedButRanksOnlyThoseThatCanServe) {
  const Plan plan =
      Scenario{.down = {"IAD"}}.Probe("192.0.2.1", "FRA=90 IAD=1 NRT= ORD=20").Build();
  const Explanation why = Explain(plan, {Ip("192.0.2.1")});
  std::vector<string_view> names;
  for (const PopLatency& latency : why.latencies)
    names.push_back(plan.pops().NameOf(latency.summary.pop));
  ASSERT_THAT(names, ElementsAre("IAD", "ORD", "FRA", "NRT"));
  EXPECT_EQ(why.latencies.front().ineligibility, Ineligibility::kDown);
  EXPECT_EQ(why.latencies.back().ineligibility, Ineligibility::kNoAnswer);
  EXPECT_EQ(why.ranking.size(), 2);
  EXPECT_EQ(why.LatencyOf(plan.pops().Find("SIN")), nullptr);
}

TEST(Explanation, NamesTheRegionsChoiceThatCannotServeThisOrigin) {
  const Plan plan = Scenario{.hints = "shop,2001:db8::1,aws,ap-northeast-1\n"}.Build();
  const Explanation why = Explain(plan, {Ip("2001:db8::1"), ShopZone()});
  ASSERT_EQ(why.passed_over.size(), 1);
  EXPECT_EQ(plan.pops().NameOf(why.passed_over[0].pop), "NRT");
  EXPECT_EQ(why.passed_over[0].ineligibility, Ineligibility::kNoIpv6);
  EXPECT_EQ(why.hinting_zones, 0);
  EXPECT_EQ(Explain(plan, {Ip("2001:db8::1")}).hinting_zones, 1);
}

TEST(Explanation, DescribesTheUsualDecisionBesideTheOneInEffect) {
  const Plan plan = PlanWithHealth(Scenario().Probe("192.0.2.1", kNearIad).Build(),
                                   {.pops = {{"iad", Outage::kDown}}});
  const Explanation why = Explain(plan, {Ip("192.0.2.1")});
  EXPECT_EQ(plan.pops().NameOf(why.in_effect.tiers.primary), "ORD");
  EXPECT_EQ(plan.pops().NameOf(why.decision.tiers.primary), "IAD");
}

}  // namespace
}  // namespace uptier
