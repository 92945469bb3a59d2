#include "tests/ipranges/feeds/feed_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using FrontDoorsTest = FeedTest;

TEST_F(FrontDoorsTest, ReadsCloudflareAndFastly) {
  const std::pair<const char*, const char*> cases[] = {
      {"cloudflare", R"({"success": true, "errors": [], "result":
          {"etag": "a", "ipv4_cidrs": ["192.0.2.0/24"], "ipv6_cidrs": ["2001:db8::/32"]}})"},
      {"cloudflare", R"({"ipv4_cidrs": ["192.0.2.0/24"], "jdcloud_cidrs": ["2001:db8::/32"]})"},
      {"fastly", R"({"addresses": ["192.0.2.0/24"], "ipv6_addresses": ["2001:db8::/32"]})"},
  };
  for (const auto& [vendor, text] : cases) {
    EXPECT_EQ(Read(text).value().vendor, vendor);
    EXPECT_EQ(Read(text, "cdn").value().vendor, "cdn");
    EXPECT_ERROR(Read(text, "aws"), "not of aws");
    Load(text);
    EXPECT_EQ(Lookup("192.0.2.1"), "front door") << text;
    EXPECT_EQ(Lookup("2001:db8::1"), "front door") << text;
  }
}

TEST_F(FrontDoorsTest, RefusesAnApiErrorAndOtherAddresses) {
  EXPECT_ERROR(Read(R"({"success": false, "result": null})"), "Cloudflare or Fastly");
  EXPECT_ERROR(Read(R"({"addresses": ["1 Main Street"]})"), "Cloudflare or Fastly");
}

}  // namespace
}  // namespace uptier
