#include "bench/replay/scorecard.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier::replay {
namespace {

TEST(Scorecard, CountsRegretAgainstTheBestPopAndEachMove) {
  const Plan plan = Scenario{.pops = "pop,lat,lon\nA,,\nB,,\n"}.Build();
  const Costs costs = {10, 14};
  const ScoredOrigin origins[] = {{.origin = {Ip("192.0.2.1")}, .costs = &costs}};
  Scorecard card("test", 2, {});
  for (const PopId primary : {0, 1, 1, 1}) {
    const UpperTiers choices[] = {{primary}};
    card.AddRound(origins, choices, {}, plan.measurements());
  }
  const Score score = std::move(card).Finish();
  EXPECT_EQ(score.regret_ms.value(), 3);
  EXPECT_EQ(score.moves.total, 1);
}

}  // namespace
}  // namespace uptier::replay
