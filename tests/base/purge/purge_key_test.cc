#include "base/purge/purge_key.h"

#include "gtest/gtest.h"

namespace uptier {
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

TEST(PurgeKey, TellsAUrlFromAPrefixAndATag) {
  EXPECT_NE(UrlKey("a.example/"), PrefixKey("a.example/"));
  EXPECT_NE(UrlKey("a"), TagKey("a"));
  EXPECT_NE(UrlKey("a.example/A"), UrlKey("a.example/a"));
  EXPECT_EQ(TagKey("Product-7"), TagKey("product-7"));
}

// These values were computed apart from the code.
TEST(PurgeKey, NeverChanges) {
  EXPECT_EQ(UrlKey(ComparedUrl("a.example", "//%7Eb")), 0x377b82dac043b4b8U);
  EXPECT_EQ(PrefixKey("a.example/"), 0x8ef497183aac50f7U);
  EXPECT_EQ(TagKey("Shoes"), 0xdffa1b54d15538c9U);
}

}  // namespace
}  // namespace uptier
