#include "engine/stability/rebalance.h"

#include <algorithm>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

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
    const std::vector<double> room = {1, 1, 2, trial % 2 == 0 ? 2 : kInfinity};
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

TEST(RebalanceToCapacity, LightOriginsStayWhenAHeavyOneMustLeaveAnyway) {
  std::vector<WeightedOrigin> origins(5, {{{0, 10}, {1, 60}}, 1, 0});
  origins.push_back({{{0, 10}, {1, 90}}, 20, 0});
  RebalanceToCapacity(origins, {10, kInfinity});
  EXPECT_EQ(std::ranges::count(origins, 0, &WeightedOrigin::pop), 5);
  EXPECT_EQ(origins.back().pop, 1);
}

TEST(RebalanceToCapacity, WithAnyWeightsItEndsAndFitsWhereOnePopHasNoLimit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<WeightedOrigin> origins = RandomOrigins(random, 6);
    const bool unlimited = trial % 2 == 0;
    const std::vector<double> room = {3, 5, 0, unlimited ? kInfinity : 4};
    const double before = Appraise(origins, room).first;
    RebalanceToCapacity(origins, room);
    ASSERT_LE(Appraise(origins, room).first, unlimited ? 0 : before) << trial;
  }
}

}  // namespace
}  // namespace uptier
