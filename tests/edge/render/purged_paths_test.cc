#include "edge/render/purged_paths.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

TEST(ByDecodedPath, GivesEverySpellingTheNewestGeneration) {
  EXPECT_THAT(ByDecodedPath({1, {{"/a%7E", 3}, {"/a%7e", 5}, {"/a~", 4}, {"/%", 6}}}),
              testing::ElementsAre(testing::Pair("/a~", 5)));
}

}  // namespace
}  // namespace uptier::edge
