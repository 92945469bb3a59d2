#include "base/net/dns_update.h"

#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

// The secret is "synthetic" in Base64.
TEST(TsigKey, ReadsOneLineOrAllThatKeymgrPrints) {
  for (const char* text : {"HMAC-SHA256:name:c3ludGhldGlj\n",
                           "# hmac-sha256:name:c3ludGhldGlj\nkey:\n  - id: name\n"}) {
    const TsigKey key = TsigKey::Parse(text).value();
    EXPECT_EQ(key.algorithm + " " + key.name + " " + key.secret, "hmac-sha256 name c3ludGhldGlj");
  }
}

TEST(TsigKey, RefusesAWeakAlgorithmAndAMissingPart) {
  EXPECT_ERROR(TsigKey::Parse("hmac-md5:name:c3ludGhldGlj"), "algorithm");
  for (const char* text : {"name:c3ludGhldGlj", "hmac-sha256::c3ludGhldGlj",
                           "hmac-sha256:name:", "hmac-sha256:name:?"}) {
    EXPECT_ERROR(TsigKey::Parse(text), "ALGORITHM:NAME:SECRET") << text;
  }
}

TEST(ReplaceAddresses, NamesAServerThatIsDown) {
  const BoundPort closed;
  const absl::Status status =
      ReplaceAddresses({"www.shop.example", "shop.example", closed.endpoint()},
                       {"hmac-sha256", "name", "c3ludGhldGlj"}, {}, 60);
  EXPECT_TRUE(absl::IsUnavailable(status));
  EXPECT_ERROR(status, closed.endpoint().ToString());
}

}  // namespace
}  // namespace uptier
