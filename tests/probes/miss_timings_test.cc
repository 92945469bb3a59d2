#include "probes/miss_timings.h"

#include "gmock/gmock.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr absl::Time kFetchTime = absl::FromUnixSeconds(1'767'225'600);

TEST(MissTimings, APopThatFetchesHeavyUrlsDoesNotLookFar) {
  MissTimings timings;
  const auto fetch = [&](uint64_t url, float work_ms, std::initializer_list<PopId> pops) {
    for (const PopId pop : pops)
      timings.Add(pop, url, work_ms + 10 + 50.0F * static_cast<float>(pop), kFetchTime);
  };
  fetch(1, 900, {0, 1});
  fetch(2, 0, {2, 3});
  fetch(3, 5000, {0});
  EXPECT_THAT(timings.Take(4, kNoPop, kFetchTime), IsEmpty());
  fetch(4, 300, {1, 2});
  EXPECT_THAT(timings.Take(4, 7, kFetchTime), IsEmpty());
  EXPECT_THAT(timings.Take(4, 3, kFetchTime),
              ElementsAre(Pair(0, 10), Pair(1, 60), Pair(2, 110), Pair(3, 160)));
  EXPECT_THAT(timings.Take(2, kNoPop, kFetchTime), IsEmpty());
}

TEST(MissTimings, OneColdStartChangesNothing) {
  MissTimings timings;
  for (uint64_t url = 0; url < 3; ++url) {
    for (PopId pop = 0; pop < 3; ++pop)
      timings.Add(pop, url, url == 0 && pop == 0 ? 2000 : 20, kFetchTime);
  }
  EXPECT_THAT(timings.Take(3, kNoPop, kFetchTime),
              ElementsAre(Pair(0, 20), Pair(1, 20), Pair(2, 20)));
}

TEST(MissTimings, LoneUrlsCrowdOutNoSharedOneAndAllExpire) {
  MissTimings timings;
  for (PopId pop = 0; pop < 2; ++pop) timings.Add(pop, 0, 20, kFetchTime);
  for (uint64_t url = 1; url < 2 * MissTimings::kMostUrls; ++url)
    timings.Add(0, url, 20, kFetchTime);
  EXPECT_THAT(timings.Take(2, kNoPop, kFetchTime), testing::SizeIs(2));
  timings.Take(2, kNoPop, kFetchTime + 2 * MissTimings::kLongestHeld);
  EXPECT_TRUE(timings.empty());
}

}  // namespace
}  // namespace uptier
