#include "engine/stability/hysteresis.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;

// Rounds of the real window and engine.
class Rounds {
 public:
  // Every origin gets the same round trips. Returns the first one's primary.
  std::string Next(string_view round_trips, int origins = 1) {
    const std::string time = absl::StrCat(900 * ++round_);
    for (int i = 1; i <= origins; ++i)
      scenario.Probe(absl::StrCat("192.0.2.", i), round_trips, time);
    const Plan fresh = scenario.Build();
    const auto measurements = std::make_shared<const Measurements>(fresh.measurements());
    Overrides overrides = fresh.overrides();
    if (plan) overrides.choices = plan->overrides().choices;
    plan = PlanRound(measurements, overrides, {}, weights);
    return std::string(plan->pops().NameOf(plan->Decide({Ip("192.0.2.1")}).tiers.primary));
  }

  std::vector<std::string> Repeat(int count, string_view round_trips) {
    std::vector<std::string> primaries(count);
    for (std::string& primary : primaries) primary = Next(round_trips);
    return primaries;
  }

  int CountOn(string_view pop) const {
    return static_cast<int>(std::ranges::count_if(plan->Origins(), [&](const OriginId& id) {
      return plan->pops().NameOf(plan->Decide(id).tiers.primary) == pop;
    }));
  }

  Scenario scenario;
  Weights weights;
  std::optional<Plan> plan;

 private:
  int round_ = 0;
};

TEST(Hysteresis, ASmallGainASpikeOrOneLostProbeMovesNothing) {
  Rounds rounds;
  rounds.Repeat(4, "IAD=20 ORD=21");
  EXPECT_THAT(rounds.Repeat(6, "IAD=22 ORD=20"), testing::Each("IAD"));
  EXPECT_EQ(rounds.Next("IAD=400 ORD=20"), "IAD");
  EXPECT_THAT(rounds.Repeat(3, "IAD=22 ORD=20"), testing::Each("IAD"));
  EXPECT_EQ(rounds.Next("IAD=0 ORD=20"), "IAD");
}

TEST(Hysteresis, ALastingChangeIsFollowedWithinFourRoundsEvenJustAfterAMove) {
  Rounds rounds;
  rounds.Repeat(4, "IAD=20 ORD=30");
  EXPECT_THAT(rounds.Repeat(3, "IAD=38 ORD=30"), ElementsAre("IAD", "IAD", "ORD"));
  EXPECT_THAT(rounds.Repeat(4, "IAD=20 ORD=200"), ElementsAre("ORD", "ORD", "IAD", "IAD"));
}

TEST(Hysteresis, APopThatCannotServeIsReplacedAtOnce) {
  Rounds rounds;
  rounds.Repeat(2, "IAD=20 ORD=21");
  rounds.scenario.down = {"IAD"};
  EXPECT_EQ(rounds.Next("IAD=20 ORD=21"), "ORD");
  rounds.scenario.down = {};
  EXPECT_THAT(rounds.Repeat(5, "IAD=20 ORD=21"), testing::Each("ORD"));
}

TEST(Hysteresis, AChangeForEveryoneIsSpreadOverRounds) {
  Rounds rounds;
  for (int i = 0; i < 4; ++i) rounds.Next("IAD=20 ORD=30", 100);
  std::vector<int> moved;
  for (int i = 0; i < 4; ++i) {
    rounds.Next("IAD=120 ORD=30", 100);
    moved.push_back(rounds.CountOn("ORD"));
  }
  EXPECT_THAT(moved, ElementsAre(0, 34, 68, 100));
}

TEST(Hysteresis, TheSameOriginsStayDisplacedUntilThereIsRoom) {
  Rounds rounds;
  rounds.scenario.pops = "pop,latitude,longitude,capacity\nA,,,3\nB,,,\n";
  rounds.weights = {{{Ip("192.0.2.5")}, 2}};
  rounds.Next("A=10 B=50", 5);
  const auto first = rounds.plan->overrides().choices->addresses;
  double load = 0;
  for (const auto& [address, choice] : first)
    load += choice.primary == 0 ? (address == Ip("192.0.2.5") ? 2 : 1) : 0;
  EXPECT_EQ(load, 3);
  for (int i = 0; i < 6; ++i) {
    rounds.Next("A=10 B=50", 5);
    EXPECT_EQ(rounds.plan->overrides().choices->addresses, first);
  }
  rounds.scenario.pops = "pop,latitude,longitude,capacity\nA,,,9\nB,,,\n";
  rounds.Next("A=10 B=50", 5);
  EXPECT_EQ(rounds.CountOn("A"), 5);
}

}  // namespace
}  // namespace uptier
