#include "service/api/hint_reasons.h"

#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class HintReasonsTest : public ExampleServiceTest {
 protected:
  JsonReply ReasonsOfShop() const {
    const JsonReply preview =
        service.Ok("POST /v1/zones/shop/preview", R"({"origins": ["www.shop.example"]})");
    return {.body = preview["/origins/0/reasons_now"]};
  }
};

TEST_F(HintReasonsTest, AHostnamesOwnHintComesBeforeItsAddressesAndAPinBeforeBoth) {
  Register("shop", kShop, kAnycast);
  EXPECT_EQ(ReasonsOfShop()["/region_source"], "address-hint");
  EXPECT_THAT(ReasonsOfShop().Each("/hints", "/in_force"), ElementsAre("true"));

  service.Ok("PUT /client/v4/zones/shop/origin/cloud_regions/batch",
             R"([{"origin_ip": "www.shop.example", "vendor": "aws", "region": "eu-west-1"}])");
  EXPECT_EQ(ReasonsOfShop()["/region_source"], "hint");
  EXPECT_THAT(ReasonsOfShop().Each("/hints", "/origin"), ElementsAre(kShop, kAnycast));
  EXPECT_THAT(ReasonsOfShop().Each("/hints", "/in_force"), ElementsAre("true", "false"));

  service.Ok("PUT /v1/pins?ip=www.shop.example&primary=NRT");
  EXPECT_THAT(ReasonsOfShop().Each("/hints", "/in_force"), ElementsAre("false", "false"));
}

TEST_F(HintReasonsTest, AZoneIsToldThatItsOwnSwitchMovedItsOrigins) {
  Register("shop", kShop, "198.18.1.10");
  EXPECT_EQ(ReasonsOfShop()["/region_source"], "range");
  service.Ok("PATCH /client/v4/zones/shop/cache/tiered_cache_smart_topology_enable",
             R"({"value": "off"})");
  EXPECT_EQ(ReasonsOfShop()["/spread_by_choice"], "true");
  const JsonReply moves = service.Ok("GET /v1/moves?zone=shop&ip=www.shop.example", "",
                                     service.NewToken("zone", "shop"));
  EXPECT_THAT(moves["/moves/0/reason"], HasSubstr("smart_topology off in zone shop"));
}

}  // namespace
}  // namespace uptier
