#include "probes/formats/ping_run.h"

#include <algorithm>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(RoundTripsOf, KeepsTheFiguresAndGivesTheLeastOnce) {
  using testing::ElementsAre;
  EXPECT_THAT(RoundTripsOf({6, 5, 1, 17, 24}), ElementsAre(1, 20, 20, 20, 24, kLost));
  EXPECT_THAT(RoundTripsOf({3, 3, 1, std::nullopt, 20}), ElementsAre(1, 20, 20));
  EXPECT_THAT(RoundTripsOf({3, 3, 10, 10, 11}), ElementsAre(10, 10, 11));
}

TEST(RoundTripsOf, ScalesHugeCountsDownAndKeepsALoneLoss) {
  for (const auto& [received, losses] : {std::pair(750'000, 250), {999'999, 1}, {1, 999}}) {
    const std::vector<float> all = RoundTripsOf({1'000'000, received, 1, 2, 3});
    EXPECT_EQ(all.size(), kMaxSamplesPerCount);
    EXPECT_EQ(std::ranges::count(all, kLost), losses);
  }
}

}  // namespace
}  // namespace uptier
