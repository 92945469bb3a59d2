#include "ipranges/feeds/feed.h"

#include "tests/ipranges/feeds/feed_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST_F(FeedTest, SkipsReservedAndContestedPrefixes) {
  Load(
      "198.18.0.0/16,US\n198.18.1.0/24,DE\n198.18.1.0/24,FR\n0.0.0.0/0,US\n252.0.0.0/10,US\n"
      "169.254.1.0/24,US\nfe80::/64,US\n::/0,US\n10.0.0.0/8,GB\n",
      "host");
  EXPECT_EQ(Lookup("198.18.1.1"), "host:us");
  EXPECT_EQ(Lookup("10.0.0.1"), "host:gb");
  for (const string_view ip : {"192.0.2.1", "252.0.0.1", "169.254.1.1", "fe80::1", "2001:db8::1"}) {
    EXPECT_EQ(Lookup(ip), "none") << ip;
  }
  EXPECT_THAT(Warned(), testing::HasSubstr("claimed by host:de and by host:fr"));
  EXPECT_THAT(Warned(), testing::HasSubstr("skipped 6 prefixes"));
}

TEST_F(FeedTest, SaysWhatAWrongFileIs) {
  EXPECT_ERROR(Read("<html><title>502 Bad Gateway</title>"),
               "HTML error page (\"502 Bad Gateway\")");
  EXPECT_ERROR(Read(R"({"prefixes": [{"ipv4Prefix": "198.18.0.0/24"}]})"), "goog.json");
  EXPECT_ERROR(Read(R"({"prefixes": [{"ip_prefix": "198.18)"), "truncated");
  EXPECT_ERROR(Read(R"({"prefixes": [{"ip_prefix": 7}, null]})"), "no usable prefix");
  EXPECT_ERROR(Read(R"({"prefixes": [{"ip_prefix": ""}]})", "gcp"), "of aws, not of gcp");
  EXPECT_ERROR(Read(R"({"message": "Forbidden"})"), "lists no prefixes");
  EXPECT_ERROR(Read("Too many requests"), "neither a vendor's JSON nor");
}

TEST_F(FeedTest, ReadsEachVendorsVersion) {
  for (
      const char* text :
      {R"({"syncToken": "1767225600", "prefixes": [{"ip_prefix": "192.0.2.0/24", "region": "a"}]})",
       R"({"syncToken": "1767225600", "prefixes": [{"ipv4Prefix": "192.0.2.0/24", "scope": "a"}]})",
       R"({"changeNumber": 1767225600,
           "values": [{"properties": {"region": "a", "addressPrefixes": ["192.0.2.0/24"]}}]})",
       R"({"last_updated_timestamp": "2026-01-01T00:00:00Z",
           "regions": [{"region": "a", "cidrs": [{"cidr": "192.0.2.0/24"}]}]})"}) {
    EXPECT_EQ(Read(text).value().version, 1767225600) << text;
  }
}

}  // namespace
}  // namespace uptier
