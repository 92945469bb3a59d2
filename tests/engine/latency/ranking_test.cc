#include "engine/latency/ranking.h"

#include <cmath>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;

std::vector<PopId> RankedPops(const std::vector<Candidate>& ranking) {
  std::vector<PopId> pops;
  pops.reserve(ranking.size());
  for (const Candidate& candidate : ranking) pops.push_back(candidate.pop);
  return pops;
}

TEST(Ranking, ACostIsTheTypicalRoundTripAndTheRetriesThatLossForces) {
  EXPECT_EQ(CostMs({.least_ms = 4, .typical_ms = 10}, {}), 10);
  EXPECT_EQ(CostMs({.loss = 0.5, .least_ms = 4, .typical_ms = 10}, {.retransmission_ms = 100}),
            120);
  EXPECT_TRUE(std::isinf(CostMs({.loss = 1}, {})));
}

TEST(Ranking, LeavesOutTier3AndPopsWithNoAnswerAndBreaksTiesByName) {
  const Plan plan = Scenario().Probe("192.0.2.1", "JNB=1 SIN=9 HKG=9 ORD=5 FRA=").Build();
  const auto id = [&](string_view name) { return plan.pops().Find(name); };
  EXPECT_THAT(
      RankedPops(Rank(plan.measurements().About(Ip("192.0.2.1")).summaries, plan.pops(), {})),
      ElementsAre(id("ORD"), id("HKG"), id("SIN")));
}

}  // namespace
}  // namespace uptier
