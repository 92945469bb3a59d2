#include "engine/anycast/vertex_cover.h"

#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TEST(VertexCover, SparesAnInnocentHub) {
  // PoP 0 has the most conflicts, but 1, 2 and 3 are needed anyway, and explain them all.
  const Conflict conflicts[] = {{0, 1}, {0, 2}, {0, 3}, {1, 4}, {1, 5},
                                {2, 6}, {2, 7}, {3, 8}, {3, 9}};
  EXPECT_THAT(MinimumVertexCover(conflicts).pops, ElementsAre(1, 2, 3));
}

TEST(VertexCover, HandlesAComponentTooLargeToSolveExactly) {
  std::vector<Conflict> conflicts = {{1, 2}};
  for (PopId pop = 1; pop < 500; ++pop) conflicts.push_back({0, pop});
  const VertexCover cover = MinimumVertexCover(conflicts);
  EXPECT_EQ(cover.fewest, 2);
  EXPECT_THAT(cover.pops, ElementsAre(0, 1, 2));
}

TEST(VertexCover, ALoneConflictNeedsOnePopAndListsBoth) {
  const Conflict conflicts[] = {{7, 3}};
  EXPECT_EQ(MinimumVertexCover(conflicts).fewest, 1);
  EXPECT_THAT(MinimumVertexCover(conflicts).pops, ElementsAre(3, 7));
  EXPECT_EQ(MinimumVertexCover({}).fewest, 0);
}

}  // namespace
}  // namespace uptier
