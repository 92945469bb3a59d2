#include "absl/strings/str_join.h"
#include "ipranges/feeds/catalogue_file.h"
#include "ipranges/feeds/feed.h"
#include "ipranges/feeds/merge.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::HasSubstr;

class FeedTest : public testing::Test {
 protected:
  absl::StatusOr<Feed> Read(const std::string& text, string_view vendor = "") {
    return ReadFeed(File(text, "feed.txt"), vendor, warnings_);
  }

  void Load(const std::string& text, string_view vendor = "") {
    const Feed feed = Read(text, vendor).value();
    table_ = MergeFeeds(Catalogue::BuiltIn(), {&feed, 1}, warnings_);
  }

  std::string Lookup(string_view ip) const {
    const Range* range = table_.Find(Ip(ip));
    if (range == nullptr) return "none";
    return range->front_door() ? "front door" : table_.catalogue()[range->region].name;
  }

  std::string CityOf(string_view ip) const {
    return table_.catalogue()[table_.Find(Ip(ip))->region].city;
  }
  std::string Warned() const { return absl::StrJoin(warnings_.Lines(), "\n"); }

 private:
  Warnings warnings_;
  RangeTable table_{{}, {}};
};

TEST_F(FeedTest, AwsNestsRegionsInFrontDoorsAndLocatesLocalZones) {
  Load(R"({"prefixes": [
    {"ip_prefix": "198.18.0.0/16", "region": "GLOBAL", "service": "AMAZON"},
    {"ip_prefix": "198.18.1.0/24", "region": "eu-west-1", "service": "CLOUDFRONT"},
    {"ip_prefix": "198.18.1.0/24", "region": "eu-west-1", "service": "AMAZON"},
    {"ip_prefix": "198.19.0.0/24", "region": "us-east-1", "network_border_group": "us-east-1-scl-1"},
    {"ip_prefix": "198.19.1.0/24", "region": "us-east-1", "network_border_group": "us-east-1-scl-9"}],
    "ipv6_prefixes": [{"ipv6_prefix": "2001:db8::/32", "region": "xx-new-1"}]})");
  EXPECT_EQ(Lookup("198.18.0.255"), "front door");
  EXPECT_EQ(Lookup("198.18.1.0"), "aws:eu-west-1");
  EXPECT_EQ(Lookup("198.18.2.0"), "front door");
  EXPECT_EQ(CityOf("198.19.0.1"), "Santiago");
  EXPECT_EQ(CityOf("198.19.1.1"), "Santiago");
  EXPECT_EQ(Lookup("2001:db8::1"), "aws:xx-new-1");
  EXPECT_EQ(Warned(), "");
}

TEST_F(FeedTest, GcpReadsScopes) {
  Load(R"({"prefixes": [{"ipv4Prefix": "198.18.0.0/24", "scope": "global"},
                        {"ipv6Prefix": "2001:db8::/32", "scope": "us-east4"}]})");
  EXPECT_EQ(Lookup("198.18.0.1"), "front door");
  EXPECT_EQ(Lookup("2001:db8::1"), "gcp:us-east4");
}

TEST_F(FeedTest, AzureIgnoresAggregatesAndPrintsArmNames) {
  Load(R"({"values": [
    {"name": "AzureCloud", "properties": {"region": "", "addressPrefixes": ["198.18.0.0/15", "198.18.0.0/28"]}},
    {"name": "Sql.Other", "properties": {"region": "germanywc", "addressPrefixes": ["198.18.0.0/16", "198.18.7.0/24"]}},
    {"name": "AzureFrontDoor.Frontend", "properties": {"region": "", "addressPrefixes": ["198.18.7.0/24"]}}]})");
  EXPECT_EQ(Lookup("198.18.0.1"), "azure:germanywestcentral");
  EXPECT_EQ(Lookup("198.18.7.1"), "front door");
  EXPECT_EQ(Lookup("198.19.0.1"), "none");
}

TEST_F(FeedTest, OracleReadsBothFamilies) {
  Load(R"({"regions": [{"region": "uk-london-1", "cidrs": [{"cidr": "198.18.0.0/24"}],
                        "ipv6_cidrs": [{"cidr": "2001:db8::/32"}]}]})",
       "Oracle");
  EXPECT_EQ(Lookup("198.18.0.1"), "oci:uk-london-1");
  EXPECT_EQ(Lookup("2001:db8::1"), "oci:uk-london-1");
}

TEST_F(FeedTest, GeofeedsHaveCommentsShortRowsAndExtraFields) {
  Load(
      "# comment\n198.18.0.0/24,US,US-TX,Richardson,75080,extra\n198.18.1.0/24,de # Germany\n"
      "198.18.2.0/24,None\n198.18.3.7,US,,\"Washington, D.C.\"\n",
      "host");
  EXPECT_EQ(Lookup("198.18.0.1"), "host:us-tx-richardson");
  EXPECT_EQ(Lookup("198.18.1.1"), "host:de");
  EXPECT_EQ(Lookup("198.18.2.1"), "none");
  EXPECT_EQ(Lookup("198.18.3.7"), "host:us-washington-d-c");
  EXPECT_THAT(Warned(), HasSubstr("feed.txt:4:"));
}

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
  EXPECT_THAT(Warned(), HasSubstr("claimed by host:de and by host:fr"));
  EXPECT_THAT(Warned(), HasSubstr("skipped 6 prefixes"));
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

TEST(Catalogue, AcceptsOtherSpellingsAndSuggestsTheClosest) {
  const Catalogue catalogue = Catalogue::BuiltIn();
  EXPECT_EQ(catalogue.NameOf(catalogue.Require("Azure", "NorwayE").value()), "azure:norwayeast");
  EXPECT_EQ(catalogue.NameOf(catalogue.Require("oracle", "uk-london-1").value()),
            "oci:uk-london-1");
  EXPECT_ERROR(catalogue.Require("aws", "us-est-1"), "did you mean \"us-east-1\"");
  EXPECT_ERROR(catalogue.Require("amazon", "us-east-1"), "unknown vendor");
}

TEST(Catalogue, TakesAnOperatorsCorrections) {
  const Catalogue built_in = Catalogue::BuiltIn();
  const Catalogue catalogue = built_in.With(
      ReadRegions(File("vendor,region,lat,lon,city\naws,us-east-1,1,2,Moved\nlab,one,3,4,\n"))
          .value());
  EXPECT_EQ(catalogue.size(), built_in.size() + 1);
  EXPECT_EQ(catalogue[catalogue.Find("aws:us-east-1")].city, "Moved");
  EXPECT_ERROR(ReadRegions(File("vendor,region,lat,lon\na,b,1,2\nA,B,1,2\n")),
               "f.csv:3: region \"a:b\" is repeated");
}

}  // namespace
}  // namespace uptier
