#include "engine/latency/tier_candidates.h"

#include <optional>
#include <vector>
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TierCandidates CandidatesOf(const Inventory& pops, ContourId contour, int tier) {
  std::vector<std::optional<Location>> locations(pops.size());
  for (PopId pop = 0; pop < pops.size(); ++pop) locations[pop] = pops[pop].location;
  return TierCandidates::Of(pops, locations, contour, tier, {});
}

TEST(TierCandidates, TheOrderStartsInTheMiddleThenServesTheFarthestEdges) {
  const Inventory pops({{"A"},
                        {"B", Location(0, 0)},
                        {"C", Location(0, 1)},
                        {"D", Location(0, 2)},
                        {"E", Location(0, 100)},
                        {"F", Location(0, -3), 3}});
  const TierCandidates candidates = CandidatesOf(pops, kHomeContour, 1);
  EXPECT_THAT(candidates.spread_order, ElementsAre(2, 4, 1, 3, 0));
  EXPECT_EQ(candidates.located.size(), 4);
}

TEST(TierCandidates, AreOfOneTierInOneContour) {
  const Inventory pops({{.name = "A"},
                        {.name = "B", .tier = 2},
                        {.name = "C", .contour = "isle"},
                        {.name = "D", .location = Location(0, 0), .tier = 2, .contour = "isle"}});
  EXPECT_THAT(CandidatesOf(pops, kHomeContour, 1).spread_order, ElementsAre(0));
  EXPECT_THAT(CandidatesOf(pops, 1, 1).spread_order, ElementsAre(2));
  EXPECT_THAT(CandidatesOf(pops, 1, 2).spread_order, ElementsAre(3));
}

}  // namespace
}  // namespace uptier
