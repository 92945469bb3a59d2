
#include "tests/ipranges/feeds/feed_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using OciTest = FeedTest;

TEST_F(OciTest, ReadsBothFamilies) {
  Load(R"({"regions": [{"region": "uk-london-1", "cidrs": [{"cidr": "198.18.0.0/24"}],
                        "ipv6_cidrs": [{"cidr": "2001:db8::/32"}]}]})",
       "Oracle");
  EXPECT_EQ(Lookup("198.18.0.1"), "oci:uk-london-1");
  EXPECT_EQ(Lookup("2001:db8::1"), "oci:uk-london-1");
}

}  // namespace
}  // namespace uptier
