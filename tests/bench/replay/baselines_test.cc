#include "bench/replay/baselines.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier::replay {
namespace {

TEST(Baselines, ChooseByTheLastRoundTripTheMapAndTheSpread) {
  const Plan plan = Scenario().Probe("198.18.0.1", "IAD=30 ORD=20").Build();
  Costs costs(plan.pops().size(), 100);
  costs[plan.pops().Find("ORD")] = 20;
  Baselines baselines;
  baselines.Observe({{Ip("198.18.0.1"), costs}}, plan.pops());
  const auto [fastest, nearest, spread] = baselines.Choose(plan.Decide({Ip("198.18.0.1")}), plan);
  EXPECT_EQ(plan.pops().NameOf(fastest.primary), "ORD");
  EXPECT_EQ(plan.pops().NameOf(nearest.primary), "IAD");
  EXPECT_EQ(spread.spread.size(), 5);
}

}  // namespace
}  // namespace uptier::replay
