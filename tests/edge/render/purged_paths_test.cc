#include "edge/render/purged_paths.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

TEST(DecodedPath, IsWhatNginxHasAsItsUri) {
  for (const auto& [path, decoded] : {std::pair("/", "/"),
                                      {"//a/./b/../%7Ec", "/a/~c"},
                                      {"/a/", "/a/"},
                                      {"/a/b/..", "/a/"},
                                      {"/a/.", "/a/"},
                                      {"/a%2F%2e%2E/b", "/b"},
                                      {"/../a", "/a"},
                                      {"/%2541+", "/%41+"},
                                      {"/.a/...", "/.a/..."}}) {
    EXPECT_EQ(DecodedPath(path), decoded) << path;
  }
  for (const char* path : {"/%", "/%4", "/%4g", "/%00"}) EXPECT_FALSE(DecodedPath(path)) << path;
}

TEST(ByDecodedPath, GivesEverySpellingTheNewestGeneration) {
  EXPECT_THAT(ByDecodedPath({1, {{"/a%7E", 3}, {"/a%7e", 5}, {"/a~", 4}, {"/%", 6}}}),
              testing::ElementsAre(testing::Pair("/a~", 5)));
}

}  // namespace
}  // namespace uptier::edge
