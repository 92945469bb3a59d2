
#include "tests/ipranges/feeds/feed_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using AwsTest = FeedTest;

TEST_F(AwsTest, NestsRegionsInFrontDoorsAndLocatesLocalZones) {
  Load(R"({"prefixes": [
    {"ip_prefix": "198.18.0.0/16", "region": "GLOBAL", "service": "AMAZON"},
    {"ip_prefix": "198.18.1.0/24", "region": "eu-west-1", "service": "CLOUDFRONT"},
    {"ip_prefix": "198.18.1.0/24", "region": "eu-west-1", "service": "AMAZON"},
    {"ip_prefix": "198.19.0.0/24", "region": "us-east-1",
     "network_border_group": "us-east-1-scl-1"},
    {"ip_prefix": "198.19.1.0/24", "region": "us-east-1",
     "network_border_group": "us-east-1-scl-9"}],
    "ipv6_prefixes": [{"ipv6_prefix": "2001:db8::/32", "region": "xx-new-1"}]})");
  EXPECT_EQ(Lookup("198.18.0.255"), "front door");
  EXPECT_EQ(Lookup("198.18.1.0"), "aws:eu-west-1");
  EXPECT_EQ(Lookup("198.18.2.0"), "front door");
  EXPECT_EQ(CityOf("198.19.0.1"), "Santiago");
  EXPECT_EQ(CityOf("198.19.1.1"), "Santiago");
  EXPECT_EQ(Lookup("2001:db8::1"), "aws:xx-new-1");
  EXPECT_EQ(Warned(), "");
}

}  // namespace
}  // namespace uptier
