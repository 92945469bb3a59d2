#include "engine/stability/hysteresis.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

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
    return Replan(Ip("192.0.2.1"));
  }

  // Returns the primary of a front door with these timings, which is "" if it is spread.
  std::string NextTimed(string_view first_bytes) {
    ++round_;
    for (const string_view pair : absl::StrSplit(first_bytes, ' ')) {
      const std::pair<string_view, string_view> timing = absl::StrSplit(pair, '=');
      scenario.Probe(kTimedFrontDoor, absl::StrCat(timing.first, "=1"),
                     absl::StrCat(900 * round_, ",,", timing.second));
    }
    return Replan(Ip(kTimedFrontDoor));
  }

  std::string Replan(IpAddress address, ReplanReason reason = ReplanReason::kRound) {
    const Plan fresh = scenario.Build();
    Overrides overrides = fresh.overrides();
    if (plan) overrides.choices = plan->overrides().choices;
    overrides.choices = std::make_shared<const StickyChoices>(
        ApplyHysteresis(fresh.With(overrides, 1), reason, stability, weights));
    plan = fresh.With(overrides, 1);
    return std::string(plan->pops().NameOf(plan->Decide({address}).tiers.primary));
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
  Stability stability;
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
  EXPECT_THAT(rounds.Repeat(3, "IAD=42 ORD=30"), ElementsAre("IAD", "IAD", "ORD"));
  EXPECT_THAT(rounds.Repeat(4, "IAD=20 ORD=200"), ElementsAre("ORD", "ORD", "IAD", "IAD"));
  rounds.Repeat(4, "IAD=20 ORD=30");
  EXPECT_THAT(rounds.Repeat(4, "IAD=34 ORD=30"), ElementsAre("IAD", "IAD", "IAD", "ORD"));
}

TEST(Hysteresis, APopThatIsFastOnlyAtTimesIsPassedOverForASteadyOne) {
  Rounds rounds;
  rounds.Repeat(4, "IAD=30 ORD=60 FRA=60");
  for (int i = 0; i < 9; ++i)
    EXPECT_EQ(rounds.Next(i % 3 == 0 ? "IAD=30 ORD=90 FRA=60" : "IAD=30 ORD=10 FRA=60"), "IAD");
  for (int i = 0; i < 6; ++i)
    EXPECT_NE(rounds.Next(i % 3 == 0 ? "IAD=80 ORD=90 FRA=60" : "IAD=80 ORD=10 FRA=60"), "ORD");
  EXPECT_EQ(rounds.CountOn("FRA"), 1);
}

TEST(Hysteresis, AnOriginThatMovesIsFollowedInOneStep) {
  Rounds rounds;
  rounds.Repeat(4, "IAD=1 FRA=120 SIN=220");
  EXPECT_THAT(rounds.Repeat(4, "IAD=220 FRA=120 SIN=1"), ElementsAre("IAD", "IAD", "IAD", "SIN"));
}

constexpr char kBackendsEverywhere[] = "SIN=22 HKG=23 NRT=24 FRA=25 ORD=26 IAD=27";

TEST(Hysteresis, APlacementOutlastsOneRoundOfDoubtAndARestart) {
  Rounds rounds;
  for (int i = 0; i < 4; ++i) EXPECT_EQ(rounds.NextTimed(kBackendInSingapore), "SIN");
  EXPECT_EQ(rounds.NextTimed(kBackendsEverywhere), "SIN");
  EXPECT_EQ(rounds.NextTimed(kBackendsEverywhere), "SIN");
  EXPECT_FALSE(rounds.plan->measurements().About(Ip(kTimedFrontDoor)).backend.placed());
  EXPECT_EQ(rounds.Replan(Ip(kTimedFrontDoor), ReplanReason::kSameEvidence), "SIN");
  EXPECT_EQ(rounds.NextTimed(kBackendsEverywhere), "");
}

TEST(Hysteresis, ChangesBetweenPlacedAndSpreadKeepTheLeastStay) {
  Rounds rounds;
  rounds.stability.least_stay_rounds = 8;
  std::string seen;
  for (int round = 0; round < 20; ++round) {
    const bool single = round == 0 || round > 8;
    seen +=
        rounds.NextTimed(single ? kBackendInSingapore : kBackendsEverywhere).empty() ? '.' : 'P';
  }
  EXPECT_EQ(seen, "PPPPPPPP........PPPP");
}

TEST(Hysteresis, ARestartDuringADrainKeepsTheChoice) {
  for (const char* drained : {"IAD", "ORD"}) {
    Rounds rounds;
    rounds.Repeat(2, "IAD=20 ORD=21 FRA=90");
    rounds.scenario.down = {drained};
    EXPECT_NE(rounds.Replan(Ip("192.0.2.1"), ReplanReason::kSameEvidence), drained);
    Overrides undrained = rounds.plan->overrides();
    undrained.down.clear();
    EXPECT_EQ(Summary(rounds.plan->With(undrained, 2), "192.0.2.1"), "probe IAD ORD");
  }
}

TEST(Hysteresis, APoolsChoiceUnderOtherHintsIsNotDefended) {
  Rounds rounds;
  rounds.scenario.add_overrides = [](Overrides& overrides, const Inventory&) {
    overrides.origins.Put(ShopOrigin({{.name = "192.0.2.1", .weight = 3}, {"192.0.2.2"}}));
  };
  rounds.scenario.hints = "shop,192.0.2.1,aws,us-east-1\n";
  rounds.Next("SIN=1 FRA=160 IAD=220", 2);
  const OriginId pool = ShopOrigin({{"192.0.2.1"}}).id();
  EXPECT_EQ(rounds.plan->pops().NameOf(rounds.plan->Decide(pool).tiers.primary), "IAD");

  rounds.scenario.hints = "shop,192.0.2.2,aws,us-east-1\n";
  const Plan hinted = rounds.scenario.Build();
  Overrides overrides = hinted.overrides();
  overrides.choices = rounds.plan->overrides().choices;
  const Decision decision = hinted.With(overrides, 2).Decide(pool);
  EXPECT_EQ(decision.basis, Basis::kPool);
  EXPECT_EQ(hinted.pops().NameOf(decision.tiers.primary), "SIN");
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
