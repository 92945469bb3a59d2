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

TEST_F(FeedTest, ReadsEachVendorsDate) {
  const std::string aws = R"(, "prefixes": [{"ip_prefix": "192.0.2.0/24", "region": "a"}]})";
  const std::string gcp = R"(, "prefixes": [{"ipv4Prefix": "192.0.2.0/24", "scope": "a"}]})";
  const std::string azure =
      R"({"values": [{"properties": {"region": "a", "addressPrefixes": ["192.0.2.0/24"]}}]})";
  const absl::Time new_year = absl::FromUnixSeconds(1767225600);
  for (const std::string& text :
       {R"({"syncToken": "7", "createDate": "2026-01-01-00-00-00")" + aws,
        R"({"syncToken": "1767225600", "createDate": "soon")" + aws,
        R"({"syncToken": "1767225600000", "creationTime": "2025-12-31T16:00:00.0")" + gcp,
        R"({"creationTime": "2026-01-01T00:00:00.0")" + gcp,
        std::string(R"({"last_updated_timestamp": "2026-01-01T00:00:00.0",
            "regions": [{"region": "a", "cidrs": [{"cidr": "192.0.2.0/24"}]}]})")}) {
    EXPECT_EQ(Read(text).value().published, new_year) << text;
  }
  Warnings warnings;
  EXPECT_EQ(ReadFeed(File(azure, "a/ServiceTags_Public_20260101.json"), "", warnings)->published,
            new_year);
  EXPECT_FALSE(Read(azure).value().published);
  EXPECT_FALSE(Read(R"({"syncToken": "7")" + aws).value().published);
}

TEST_F(FeedTest, FindsTheFormatBelowAnyNoise) {
  for (const std::string& noise :
       {std::string("HTTP/2 200\r\ndate: today\r\n\r\n"), std::string("[exported]\n"),
        std::string("<by hand>\n"), "#" + std::string(70'000, '-') + "\n"}) {
    for (const char* text :
         {"192.0.2.0/24,US\n", "192.0.2.0/24\n", R"({"addresses": ["192.0.2.0/24"]})"}) {
      const Feed feed = Read(noise + text).value();
      EXPECT_EQ(feed.claims.at(0).line, 1 + std::ranges::count(noise, '\n')) << text;
    }
  }
  EXPECT_ERROR(Read("HTTP/2 502\n\n<html><title>Bad Gateway</title>"), "Bad Gateway");
}

TEST_F(FeedTest, CountsEveryValueOfTheWrongType) {
  Load(R"({"addresses": ["192.0.2.0/24", 7, null], "ipv6_addresses": "2001:db8::/32"})");
  Load(R"({"values": [{"name": "a"}, {"properties": {"region": "a", "addressPrefixes": 7}},
      {"properties": {"region": "a", "addressPrefixes": ["192.0.2.0/24"]}}]})");
  EXPECT_THAT(Warned(), testing::HasSubstr("skipped 2 prefixes"));
  EXPECT_THAT(Warned(), testing::HasSubstr("skipped 3 lists"));
}

}  // namespace
}  // namespace uptier
