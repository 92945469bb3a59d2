// Hysteresis and capacity.

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "engine/stability/capacity.h"
#include "engine/stability/hysteresis.h"
#include "engine/stability/rebalance.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;

// Rounds of the real window and engine.
class Rounds {
 public:
  // Every origin gets the same round trips. Gives the first one's primary.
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

TEST(Stability, ASmallGainASpikeOrOneLostProbeMovesNothing) {
  Rounds rounds;
  rounds.Repeat(4, "IAD=20 ORD=21");
  EXPECT_THAT(rounds.Repeat(6, "IAD=22 ORD=20"), testing::Each("IAD"));
  EXPECT_EQ(rounds.Next("IAD=400 ORD=20"), "IAD");
  EXPECT_THAT(rounds.Repeat(3, "IAD=22 ORD=20"), testing::Each("IAD"));
  EXPECT_EQ(rounds.Next("IAD=0 ORD=20"), "IAD");
}

TEST(Stability, ALastingChangeIsFollowedWithinFourRoundsEvenJustAfterAMove) {
  Rounds rounds;
  rounds.Repeat(4, "IAD=20 ORD=30");
  EXPECT_THAT(rounds.Repeat(3, "IAD=38 ORD=30"), ElementsAre("IAD", "IAD", "ORD"));
  EXPECT_THAT(rounds.Repeat(4, "IAD=20 ORD=200"), ElementsAre("ORD", "ORD", "IAD", "IAD"));
}

TEST(Stability, APopThatCannotServeLosesItsSeatAtOnce) {
  Rounds rounds;
  rounds.Repeat(2, "IAD=20 ORD=21");
  rounds.scenario.down = {"IAD"};
  EXPECT_EQ(rounds.Next("IAD=20 ORD=21"), "ORD");
  rounds.scenario.down = {};
  EXPECT_THAT(rounds.Repeat(5, "IAD=20 ORD=21"), testing::Each("ORD"));
}

TEST(Stability, AChangeForEveryoneIsSpreadOverRounds) {
  Rounds rounds;
  for (int i = 0; i < 4; ++i) rounds.Next("IAD=20 ORD=30", 100);
  std::vector<int> moved;
  for (int i = 0; i < 4; ++i) {
    rounds.Next("IAD=120 ORD=30", 100);
    moved.push_back(rounds.CountOn("ORD"));
  }
  EXPECT_THAT(moved, ElementsAre(0, 34, 68, 100));
}

TEST(Capacity, TheSameOriginsStayDisplacedUntilThereIsRoom) {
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

constexpr PopId kPops = 4;

std::vector<WeightedOrigin> RandomOrigins(std::mt19937& random, unsigned heaviest) {
  std::vector<WeightedOrigin> origins(6);
  for (WeightedOrigin& origin : origins) {
    for (PopId pop = 0; pop < kPops; ++pop)
      origin.options.push_back({pop, static_cast<double>(random() % 100)});
    origin.weight = static_cast<double>(1 + random() % heaviest);
    origin.pop = std::ranges::min(origin.options, {}, &Candidate::cost_ms).pop;
  }
  return origins;
}

// The overflow, and then the cost.
std::pair<double, double> Appraise(std::span<const WeightedOrigin> origins,
                                   std::vector<double> room) {
  std::pair<double, double> totals;
  for (const WeightedOrigin& origin : origins) {
    room[origin.pop] -= origin.weight;
    totals.second += origin.weight * origin.options[origin.pop].cost_ms;
  }
  for (const double left : room) totals.first += std::max(0.0, -left);
  return totals;
}

TEST(RebalanceToCapacity, WithEqualWeightsItCostsAsLittleAsTryingEveryAssignment) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<WeightedOrigin> origins = RandomOrigins(random, 1);
    const std::vector<double> room = {1, 1, 2,
                                      trial % 2 == 0 ? 2 : std::numeric_limits<double>::infinity()};
    std::vector<WeightedOrigin> tried = origins;
    std::pair<double, double> best = Appraise(tried, room);
    for (int code = 0; code < 1 << 12; ++code) {
      for (size_t i = 0; i < tried.size(); ++i) tried[i].pop = code >> 2 * i & 3;
      best = std::min(best, Appraise(tried, room));
    }
    RebalanceToCapacity(origins, room);
    ASSERT_EQ(Appraise(origins, room), best) << trial;
  }
}

TEST(RebalanceToCapacity, LightTenantsStayWhenAHeavyOneMustLeaveAnyway) {
  std::vector<WeightedOrigin> origins(5, {{{0, 10}, {1, 60}}, 1, 0});
  origins.push_back({{{0, 10}, {1, 90}}, 20, 0});
  RebalanceToCapacity(origins, {10, std::numeric_limits<double>::infinity()});
  EXPECT_EQ(std::ranges::count(origins, 0, &WeightedOrigin::pop), 5);
  EXPECT_EQ(origins.back().pop, 1);
}

TEST(RebalanceToCapacity, WithAnyWeightsItEndsAndFitsWhereOnePopHasNoLimit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<WeightedOrigin> origins = RandomOrigins(random, 6);
    const bool unlimited = trial % 2 == 0;
    const std::vector<double> room = {3, 5, 0,
                                      unlimited ? std::numeric_limits<double>::infinity() : 4};
    const double before = Appraise(origins, room).first;
    RebalanceToCapacity(origins, room);
    ASSERT_LE(Appraise(origins, room).first, unlimited ? 0 : before) << trial;
  }
}

}  // namespace
}  // namespace uptier
