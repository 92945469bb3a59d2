#include "probes/probe_summary.h"

#include <array>
#include <random>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(PackedSummaries, GiveBackEveryFigureWhicheverAreEqual) {
  std::mt19937 random(1);
  const auto figure = [&] { return static_cast<float>(random() % 3) / 7; };
  std::vector<ProbeSummary> reused;
  for (int turn = 0; turn < 5000; ++turn) {
    std::vector<ProbeSummary> summaries(random() % 4);
    for (ProbeSummary& summary : summaries) {
      summary = {static_cast<PopId>(random()),
                 std::array<uint16_t, 6>{0, 1, 1, 31, 32, 65535}[random() % 6],
                 figure(),
                 figure(),
                 figure(),
                 figure(),
                 figure(),
                 static_cast<uint32_t>(random() % 2 * 100'000),
                 figure(),
                 figure(),
                 figure()};
    }
    const PackedSummaries packed(summaries);
    packed.Unpack(reused);
    ASSERT_TRUE(reused == summaries) << turn;
    ASSERT_TRUE(packed.Unpack().ToVector() == summaries) << turn;
  }
}

TEST(FindSummary, FindsEachPopThatIsThereAndNoOther) {
  std::vector<ProbeSummary> summaries;
  for (PopId last = 1; last < 20; last += 2) {
    summaries.push_back({last});
    for (PopId pop = 0; pop <= last + 1; ++pop)
      EXPECT_EQ(FindSummary(summaries, pop), pop % 2 == 1 ? &summaries[pop / 2] : nullptr);
  }
  EXPECT_EQ(FindSummary({}, 0), nullptr);
}

}  // namespace
}  // namespace uptier
