
#include "tests/ipranges/feeds/feed_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using GeofeedTest = FeedTest;

TEST_F(GeofeedTest, MayHaveCommentsShortRowsAndExtraFields) {
  Load(
      "# comment\n198.18.0.0/24,US,US-TX,Richardson,75080,extra\n198.18.1.0/24,de # Germany\n"
      "198.18.2.0/24,None\n198.18.3.7,US,,\"Washington, D.C.\"\n",
      "host");
  EXPECT_EQ(Lookup("198.18.0.1"), "host:us-tx-richardson");
  EXPECT_EQ(Lookup("198.18.1.1"), "host:de");
  EXPECT_EQ(Lookup("198.18.2.1"), "none");
  EXPECT_EQ(Lookup("198.18.3.7"), "host:us-washington-d-c");
  EXPECT_THAT(Warned(), testing::HasSubstr("feed.txt:4:"));
}

TEST_F(GeofeedTest, SkipsALastRowThatIsCutShort) {
  Load("prefix;country;region;city\n192.0.2.0/24;DE;;Berlin\n198.51.100.0/24;DE", "host");
  EXPECT_EQ(Lookup("192.0.2.1"), "host:de-berlin");
  EXPECT_EQ(Lookup("198.51.100.1"), "none");
  EXPECT_THAT(Warned(), testing::HasSubstr("truncated"));
}

}  // namespace
}  // namespace uptier
