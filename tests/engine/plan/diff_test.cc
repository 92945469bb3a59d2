#include "engine/plan/diff.h"

#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

TEST(Diff, SeesAnEdgesNearestChangeWithinTheSameSpread) {
  const PlanDiff diff =
      Diff(Scenario().Build(), Scenario().Probe("HKG", "SIN=90 NRT=45").Build(), 10);
  EXPECT_THAT(diff.changed, testing::ElementsAre(OriginId{AnyAddress()}));
  EXPECT_THAT(diff.moves, testing::IsEmpty());
}

TEST(Diff, ComparesPopsByName) {
  Scenario scenario;
  const Plan before = scenario.Probe("192.0.2.1", "IAD=1 ORD=20").Build();
  scenario.pops += "AAA,,,3\n";
  EXPECT_THAT(Diff(before, scenario.Build(), 10).changed, testing::IsEmpty());
}

TEST(Diff, ListsTheMovesOfRegionsFirstAndStopsAtTheLimit) {
  Scenario scenario = Scenario().Probe("192.0.2.1", "IAD=1 ORD=20 FRA=90");
  const Plan before = scenario.Build();
  scenario.down = {"IAD"};
  const Plan after = scenario.Build();
  const std::vector<Move> moves = Diff(before, after, 1000).moves;
  ASSERT_GT(moves.size(), 2);
  EXPECT_NE(moves.front().region, "");
  EXPECT_EQ(moves.back().origin.name(), "192.0.2.1");
  EXPECT_EQ(moves.back().from.primary, "IAD");
  EXPECT_EQ(moves.back().to.primary, "ORD");
  EXPECT_EQ(Diff(before, after, 2).moves.size(), 2);
  EXPECT_EQ(Diff(before, after, 0).changed.size(), 2);
}

}  // namespace
}  // namespace uptier
