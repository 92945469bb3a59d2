#include "model/origin_id.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(OriginId, EqualIdsGiveEqualText) {
  EXPECT_EQ(OriginId::Parse("::ffff:192.0.2.7", "").value().ToString(), "192.0.2.7");
  EXPECT_EQ(OriginId::Parse("192.0.2.7", "Shop").value().ToString(), "shop/192.0.2.7");
  EXPECT_EQ(OriginId::Parse("WWW.Shop.Example.", "SHOP").value().ToString(),
            "shop/www.shop.example");
}

TEST(OriginId, AMistypedAddressIsNoHostname) {
  EXPECT_TRUE(OriginId::Parse("www.shop.example", "").value().named());
  EXPECT_ERROR(OriginId::Parse("192.0.2.x", ""), "IP address");
}

TEST(OriginId, NeedsANameAndAWellFormedZone) {
  EXPECT_ERROR(OriginId::Parse("", "shop"), "required");
  EXPECT_ERROR(OriginId::Parse("192.0.2.7", "a/b"), "zone name");
}

}  // namespace
}  // namespace uptier
