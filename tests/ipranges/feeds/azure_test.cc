
#include "tests/ipranges/feeds/feed_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using AzureTest = FeedTest;

TEST_F(AzureTest, IgnoresAggregatesAndPrintsArmNames) {
  Load(R"({"values": [
    {"name": "AzureCloud",
     "properties": {"region": "", "addressPrefixes": ["198.18.0.0/15", "198.18.0.0/28"]}},
    {"name": "Sql.Other",
     "properties": {"region": "germanywc", "addressPrefixes": ["198.18.0.0/16", "198.18.7.0/24"]}},
    {"name": "AzureFrontDoor.Frontend",
     "properties": {"region": "", "addressPrefixes": ["198.18.7.0/24"]}}]})");
  EXPECT_EQ(Lookup("198.18.0.1"), "azure:germanywestcentral");
  EXPECT_EQ(Lookup("198.18.7.1"), "front door");
  EXPECT_EQ(Lookup("198.19.0.1"), "none");
}

}  // namespace
}  // namespace uptier
