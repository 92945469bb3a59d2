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
#include "engine/stability/rehouse.h"
#include "engine/stability/reseat.h"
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
    const auto survey = std::make_shared<const Survey>(fresh.survey());
    Directives directives = fresh.directives();
    if (plan) directives.seats = plan->directives().seats;
    plan = PlanRound(survey, directives, {}, weights);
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
  const auto first = rounds.plan->directives().seats->addresses;
  double load = 0;
  for (const auto& [address, seat] : first)
    load += seat.primary == 0 ? (address == Ip("192.0.2.5") ? 2 : 1) : 0;
  EXPECT_EQ(load, 3);
  for (int i = 0; i < 6; ++i) {
    rounds.Next("A=10 B=50", 5);
    EXPECT_EQ(rounds.plan->directives().seats->addresses, first);
  }
  rounds.scenario.pops = "pop,latitude,longitude,capacity\nA,,,9\nB,,,\n";
  rounds.Next("A=10 B=50", 5);
  EXPECT_EQ(rounds.CountOn("A"), 5);
}

constexpr PopId kPops = 4;

std::vector<Tenant> RandomTenants(std::mt19937& random, unsigned heaviest) {
  std::vector<Tenant> tenants(6);
  for (Tenant& tenant : tenants) {
    for (PopId pop = 0; pop < kPops; ++pop)
      tenant.options.push_back({pop, static_cast<double>(random() % 100)});
    tenant.weight = static_cast<double>(1 + random() % heaviest);
    tenant.pop = std::ranges::min(tenant.options, {}, &Candidate::cost_ms).pop;
  }
  return tenants;
}

// The overflow, and then the cost.
std::pair<double, double> Appraise(std::span<const Tenant> tenants, std::vector<double> room) {
  std::pair<double, double> totals;
  for (const Tenant& tenant : tenants) {
    room[tenant.pop] -= tenant.weight;
    totals.second += tenant.weight * tenant.options[tenant.pop].cost_ms;
  }
  for (const double left : room) totals.first += std::max(0.0, -left);
  return totals;
}

TEST(Rehouse, WithEqualWeightsItCostsAsLittleAsTryingEveryAssignment) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<Tenant> tenants = RandomTenants(random, 1);
    const std::vector<double> room = {1, 1, 2,
                                      trial % 2 == 0 ? 2 : std::numeric_limits<double>::infinity()};
    std::vector<Tenant> tried = tenants;
    std::pair<double, double> best = Appraise(tried, room);
    for (int code = 0; code < 1 << 12; ++code) {
      for (size_t i = 0; i < tried.size(); ++i) tried[i].pop = code >> 2 * i & 3;
      best = std::min(best, Appraise(tried, room));
    }
    Rehouse(tenants, room);
    ASSERT_EQ(Appraise(tenants, room), best) << trial;
  }
}

TEST(Rehouse, LightTenantsStayWhenAHeavyOneMustLeaveAnyway) {
  std::vector<Tenant> tenants(5, {{{0, 10}, {1, 60}}, 1, 0});
  tenants.push_back({{{0, 10}, {1, 90}}, 20, 0});
  Rehouse(tenants, {10, std::numeric_limits<double>::infinity()});
  EXPECT_EQ(std::ranges::count(tenants, 0, &Tenant::pop), 5);
  EXPECT_EQ(tenants.back().pop, 1);
}

TEST(Rehouse, WithAnyWeightsItEndsAndFitsWhereOnePopHasNoLimit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<Tenant> tenants = RandomTenants(random, 6);
    const bool unlimited = trial % 2 == 0;
    const std::vector<double> room = {3, 5, 0,
                                      unlimited ? std::numeric_limits<double>::infinity() : 4};
    const double before = Appraise(tenants, room).first;
    Rehouse(tenants, room);
    ASSERT_LE(Appraise(tenants, room).first, unlimited ? 0 : before) << trial;
  }
}

}  // namespace
}  // namespace uptier
