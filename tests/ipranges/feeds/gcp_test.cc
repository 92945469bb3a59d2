
#include "tests/ipranges/feeds/feed_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using GcpTest = FeedTest;

TEST_F(GcpTest, ReadsScopes) {
  Load(R"({"prefixes": [{"ipv4Prefix": "198.18.0.0/24", "scope": "global"},
                        {"ipv6Prefix": "2001:db8::/32", "scope": "us-east4"}]})");
  EXPECT_EQ(Lookup("198.18.0.1"), "front door");
  EXPECT_EQ(Lookup("2001:db8::1"), "gcp:us-east4");
}

}  // namespace
}  // namespace uptier
