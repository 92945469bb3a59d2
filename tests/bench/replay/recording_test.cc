#include "bench/replay/recording.h"

#include "tests/support/matchers.h"

namespace uptier::replay {
namespace {

TEST(SplitIntoRounds, GroupsByTimeAndPutsUntimedSamplesLast) {
  const IpAddress address = Ip("192.0.2.1");
  const std::vector<Round> rounds = SplitIntoRounds({{0, address, 4},
                                                     {0, address, 8, absl::FromUnixSeconds(950)},
                                                     {1, address, 1, absl::FromUnixSeconds(10)}},
                                                    absl::Minutes(15));
  ASSERT_EQ(rounds.size(), 2);
  EXPECT_EQ(rounds[1].time, absl::FromUnixSeconds(950));
  EXPECT_THAT(RoundTripsIn(rounds[1], 2).at(address), testing::ElementsAre(6, testing::IsNan()));
  EXPECT_EQ(ShareOfProbersInARound(rounds), 0.5);
}

}  // namespace
}  // namespace uptier::replay
