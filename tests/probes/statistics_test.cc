#include "probes/statistics.h"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(QuickMedian, IsTheMedian) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 2000; ++turn) {
    std::vector<float> values(1 + random() % 20);
    for (float& value : values) value = static_cast<float>(random() % 3);
    std::vector<float> copy = values;
    ASSERT_EQ(QuickMedian(values), Median(copy)) << turn;
    ASSERT_TRUE(std::ranges::is_sorted(copy)) << turn;
  }
}

TEST(SupportedLeast, TakesTheLowestRoundTripThatOthersBearOut) {
  const std::pair<std::vector<float>, float> cases[] = {
      {{0.3}, 0.3},                      // A lone sample is believed.
      {{2.2, 2.1, 2.9}, 2.1},            // Jitter.
      {{220, 0.3, 221}, 220},            // Another host's reply.
      {{0.3, 220}, 220},                 // The same, with nothing else to go by.
      {{0.3, 150, 151, 2000}, 150},      // A slow reply does not make the low one plausible.
      {{15, 120, 228}, 228},             // The least, mean and greatest of mixed replies.
      {{10, 50, 90, 130, 170}, 90},      // Scattered values.
      {{150, 2, 150, 2.1}, 2},           // A route that flaps.
      {{150, 2, 160, 6, 150, 150}, 6}};  // The same, with jitter.
  for (auto [round_trips, least] : cases)
    EXPECT_EQ(SupportedLeast(round_trips), least) << testing::PrintToString(round_trips);
}

TEST(SupportedLeast, ManySamplesNeedMoreSupport) {
  std::vector<float> round_trips(200, 220);
  round_trips.insert(round_trips.end(), 3, 0.5);
  EXPECT_EQ(SupportedLeast(round_trips), 220);
  round_trips.insert(round_trips.end(), 20, 0.5);
  EXPECT_EQ(SupportedLeast(round_trips), 0.5);
}

TEST(Repeatability, IsHighOnlyWhenGroupsDifferEachTime) {
  const auto of = [](std::vector<std::vector<float>> groups) { return Repeatability(groups); };
  EXPECT_GT(of({{1, 2, 3, 4}, {11, 12, 13, 14}, {21, 22, 23, 24}, {31, 32, 33, 34}}), 4);
  EXPECT_LT(of({{1, 12, 23, 34}, {11, 22, 33, 4}, {21, 32, 3, 15}, {31, 2, 13, 24}}), 0);
  EXPECT_EQ(of({{1}, {11}, {21}, {31, 32}}), 0);
  EXPECT_EQ(of({{1, 1}, {11, 11}, {21, 21}}), 0);
}

}  // namespace
}  // namespace uptier
