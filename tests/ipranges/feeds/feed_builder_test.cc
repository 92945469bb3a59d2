#include "ipranges/feeds/feed_builder.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(FeedBuilder, SortsClaimsAndDropsRepeats) {
  Warnings warnings;
  FeedBuilder builder("f", "lab", warnings);
  builder.AddRegional(1, "198.51.100.0/24", "One");
  builder.AddFrontDoor(2, "192.0.2.0/24");
  builder.AddRegional(3, " 198.51.100.0/24", "one");
  const Feed feed = std::move(builder).Finish().value();
  ASSERT_EQ(feed.claims.size(), 2);
  EXPECT_EQ(feed.claims[0].region, "");
  EXPECT_EQ(feed.claims[1].region, "lab:one");
  EXPECT_EQ(feed.claims[1].line, 1);
}

TEST(FeedBuilder, ReportsEachPrefixOnceAndFailsWithTheFirst) {
  Warnings warnings;
  FeedBuilder builder("f", "lab", warnings);
  for (const size_t line : {4, 5}) builder.AddRegional(line, "192.0.2.0/24", "");
  builder.AddFrontDoor(6, "192.0.2.1/24");
  EXPECT_THAT(warnings.Lines().back(), testing::HasSubstr("2 prefixes"));
  EXPECT_ERROR(std::move(builder).Finish(), "f:4:");
}

}  // namespace
}  // namespace uptier
