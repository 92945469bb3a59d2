#include "model/address_guard.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(AddressGuard, RefusesWhatIsNotOnTheInternet) {
  for (const char* ip :
       {"127.0.0.1", "10.0.0.1", "172.31.255.255", "192.168.0.1", "100.64.0.1", "169.254.0.1",
        "0.1.2.3", "224.0.0.1", "255.255.255.255", "::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1",
        "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:7f00:1::"}) {
    EXPECT_FALSE(AddressGuard().Allows(Ip(ip))) << ip;
  }
  for (const char* ip :
       {"192.0.2.1", "172.32.0.0", "198.18.0.1", "2001:db8::1", "64:ff9b::192.0.2.1"}) {
    EXPECT_TRUE(AddressGuard().Allows(Ip(ip))) << ip;
  }
}

TEST(AddressGuard, AllowsOnlyWhatTheOperatorListed) {
  const auto prefixes = [](const std::vector<std::string>& texts) {
    return ParseEach(texts, IpPrefix::Parse).value();
  };
  const AddressGuard guard(prefixes({"10.1.2.0/24", "10.1.0.0/16"}),
                           prefixes({"192.0.2.0/24", "192.0.2.9"}));
  EXPECT_TRUE(guard.Allows(Ip("10.1.200.1")));
  EXPECT_ERROR(guard.Check(Ip("10.2.0.1")), "private");
  EXPECT_ERROR(guard.Check(Ip("192.0.2.77")), "fleet's own");
}

TEST(AddressGuard, ANarrowedOneJudgesItsAddressesAlikeWithFewerRanges) {
  const auto prefixes = [](const std::vector<std::string>& texts) {
    return ParseEach(texts, IpPrefix::Parse).value();
  };
  const AddressGuard guard(prefixes({"10.1.0.0/16", "10.2.0.0/16"}),
                           prefixes({"192.0.2.1", "192.0.2.2", "192.0.2.3"}));
  const std::vector addresses = {Ip("10.1.0.1"), Ip("10.3.0.1"), Ip("192.0.2.1"),
                                 Ip("64:ff9b::c000:202")};
  const AddressGuard narrowed = guard.NarrowedTo(addresses);
  for (const IpAddress address : addresses)
    EXPECT_EQ(narrowed.Allows(address), guard.Allows(address));
  EXPECT_EQ(narrowed.allowed().size() + narrowed.own().size(), 3);
}

}  // namespace
}  // namespace uptier
