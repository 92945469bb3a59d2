#include "ipranges/fetch/guard.h"

#include <initializer_list>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

Feed FeedOf(std::initializer_list<const char*> prefixes) {
  Feed feed;
  for (const char* prefix : prefixes) feed.claims.push_back({IpPrefix::Parse(prefix).value()});
  return feed;
}

TEST(CheckLoss, AllowsAQuarterOfThePrefixesToGo) {
  const Feed current = FeedOf({"192.0.2.0/24", "192.0.2.1", "192.0.2.2", "192.0.2.3"});
  ASSERT_OK(CheckLoss(current, FeedOf({"192.0.2.0/24", "192.0.2.1", "192.0.2.2"})));
  EXPECT_ERROR(CheckLoss(current, FeedOf({"192.0.2.0/24", "192.0.2.1"})), "prefixes");
}

TEST(CheckLoss, CountsNestedAddressesOnceAndIpv6NotAtAll) {
  const Feed current = FeedOf({"192.0.2.0/24", "192.0.2.0/25"});
  ASSERT_OK(CheckLoss(current, FeedOf({"192.0.2.0/24", "192.0.2.1"})));
  EXPECT_ERROR(CheckLoss(current, FeedOf({"192.0.2.0/25", "2001:db8::/32"})), "IPv4 addresses");
}

TEST(IsOlder, AnEqualOrMissingVersionIsNotOlder) {
  EXPECT_TRUE(IsOlder({.version = 5}, {.version = 4}));
  for (const int version : {0, 5, 6})
    EXPECT_FALSE(IsOlder({.version = 5}, {.version = version})) << version;
}

TEST(CheckLoss, RefusesAPlainListInPlaceOfAGeofeed) {
  const IpPrefix prefix = IpPrefix::Parse("192.0.2.0/24").value();
  const Feed list = {.claims = {{.prefix = prefix}}};
  EXPECT_ERROR(CheckLoss({.claims = {{.prefix = prefix, .region = "host:us"}}}, list), "regions");
  ASSERT_OK(CheckLoss(list, list));
}

}  // namespace
}  // namespace uptier
