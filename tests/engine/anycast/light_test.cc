#include "engine/anycast/light.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Synthetic PoPs on the equator, 10,008 km apart, and one with no location.
class LightTest : public testing::Test {
 protected:
  void Answer(PopId pop, float ms, uint32_t age_seconds = 0) {
    summaries_.push_back({.pop = pop,
                          .least_ms = ms,
                          .first_round_ms = ms,
                          .last_round_ms = ms,
                          .age_seconds = age_seconds});
  }

  std::vector<PopId> DiscPops() const {
    std::vector<PopId> ids;
    for (const Disc& disc : Discs(summaries_, pops_, excluded)) ids.push_back(disc.pop());
    return ids;
  }

  std::vector<std::string> Conflicts(double slack_km, size_t most = 9) const {
    std::vector<std::string> found;
    ForEachConflict(Discs(summaries_, pops_, excluded), slack_km, [&](const Conflict& conflict) {
      found.push_back(pops_[conflict.a].name + pops_[conflict.b].name);
      return found.size() < most;
    });
    return found;
  }

  std::vector<bool> excluded = std::vector<bool>(4);

 private:
  const Inventory pops_{
      {{"A", Location(0, 0)}, {"B", Location(0, 90)}, {"C", Location(0, 180)}, {"D"}}};
  std::vector<ProbeSummary> summaries_;
};

TEST_F(LightTest, DiscsAreOfLocatedPopsThatGotAnAnswerSmallestFirst) {
  Answer(0, 9);
  Answer(1, 0);
  Answer(2, 5);
  Answer(3, 1);
  EXPECT_THAT(DiscPops(), ElementsAre(2, 0));
  excluded[2] = true;
  EXPECT_THAT(DiscPops(), ElementsAre(0));
}

TEST_F(LightTest, APopThatStoppedProbingLongBeforeMostOthersHasNoDisc) {
  Answer(0, 1, 3 * 3600);
  Answer(1, 2);
  EXPECT_THAT(DiscPops(), ElementsAre(0, 1));
  Answer(2, 3);
  EXPECT_THAT(DiscPops(), ElementsAre(1, 2));
}

TEST_F(LightTest, TheSmallestDiscsWidestConflictComesFirst) {
  for (PopId pop = 0; pop < 3; ++pop) Answer(pop, static_cast<float>(1 + pop));
  EXPECT_THAT(Conflicts(30), ElementsAre("AC", "AB", "CB"));
  EXPECT_THAT(Conflicts(30, 1), ElementsAre("AC"));
}

TEST_F(LightTest, AGapWithinTheSlackIsNoConflict) {
  Answer(0, 48);
  Answer(1, 49);  // Light falls 103 km short.
  EXPECT_THAT(Conflicts(100), ElementsAre("AB"));
  EXPECT_THAT(Conflicts(110), IsEmpty());
}

}  // namespace
}  // namespace uptier
