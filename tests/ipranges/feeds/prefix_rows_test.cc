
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

TEST_F(GeofeedTest, AStrayQuoteCostsNoRow) {
  Load(
      "198.51.100.0/24,US,US-TX,\"Dallas,\n203.0.113.0/25,FR,FR-IDF,Paris,\n"
      "203.0.113.128/25,GB,GB-LND,London\",\n\"192.0.2.0/24,JP,JP-13,Tokyo,\n",
      "host");
  EXPECT_EQ(Lookup("198.51.100.1"), "host:us-tx-dallas");
  EXPECT_EQ(Lookup("203.0.113.1"), "host:fr-idf-paris");
  EXPECT_EQ(Lookup("203.0.113.129"), "host:gb-lnd-london");
  EXPECT_EQ(Lookup("192.0.2.1"), "host:jp-13-tokyo");
  EXPECT_THAT(Warned(), testing::HasSubstr("skipped 2 stray quotes"));
}

TEST_F(GeofeedTest, CountsEachBadRowWhereverItIs) {
  Load("198.18.0/24,US\n198.18.1.0/24;US\n" + std::string(70'000, 'x') +
           "\n192.0.2.0/24,US\n,US\n,US\n198.18.2.0/24\n",
       "host");
  EXPECT_EQ(Lookup("192.0.2.1"), "host:us");
  EXPECT_EQ(Lookup("198.18.2.1"), "none");
  EXPECT_THAT(Warned(), testing::HasSubstr("skipped 6 prefixes"));
}

using PlainListTest = FeedTest;

TEST_F(PlainListTest, EveryPrefixIsAFrontDoor) {
  for (const char* text : {"192.0.2.0/24\n2001:db8::/32", "prefix\r\"192.0.2.0/24\"\r2001:db8::1\r",
                           "# a, b\n192.0.2.0/24\t# Paris, FR\n\n 2001:db8::/32 \n"}) {
    Load(text);
    EXPECT_EQ(Lookup("192.0.2.1"), "front door") << text;
    EXPECT_EQ(Lookup("2001:db8::1"), "front door") << text;
  }
  EXPECT_EQ(Warned(), "");
  Load("198.18.0.0/24,oops\n192.0.2.0/24\n198.18.1.0/242001:db8::/32\n");
  EXPECT_EQ(Lookup("192.0.2.1"), "front door");
  EXPECT_THAT(Warned(), testing::HasSubstr("skipped 2 prefixes"));
}

TEST_F(PlainListTest, NoOtherFileIsTakenForOne) {
  for (const char* text :
       {"192.0.2.0/24,,,,\n", "192.0.2.0/24,ZZ\n", "192.0.2.0/24 US\n", "192.0.2.1\n192.0.2.2\n",
        "ip,weight\n192.0.2.1,5\n", "<html><pre>\n192.0.2.0/24\n</pre>"}) {
    EXPECT_ERROR(Read(text), "one prefix on each line") << text;
  }
}

}  // namespace
}  // namespace uptier
