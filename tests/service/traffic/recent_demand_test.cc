#include "service/traffic/recent_demand.h"

#include "tests/service/traffic/reporting_service.h"

namespace uptier {
namespace {

TEST_F(TrafficTest, AHubThatDoesNotPayIsDroppedForThatSiteAndTriedAgainLater) {
  service.Ok("POST /v1/nodes", R"({"pop": "ORD", "ip": "10.0.0.4", "node": "ord-1"})");
  service.config.failover.admission = false;
  ASSERT_OK(service.Reload());
  Register("shop", "img.shop.example");
  for (const char* hostname : {kShop, "img.shop.example"})
    service.Ok("PUT /v1/pins",
               absl::Substitute(R"({"ip": "$0", "primary": "FRA", "fallback": "SIN"})", hostname));
  service.Ok("PATCH /client/v4/zones/shop/cache/regional_tiered_cache", R"({"value": "on"})");
  const auto route = [&](string_view hostname) {
    return service.Get(absl::StrCat("/v1/upstream?pop=ORD&ip=", hostname))["/route"];
  };
  constexpr char kThroughHub[] = R"(["IAD","FRA","SIN","origin"])";
  EXPECT_EQ(route(kShop), kThroughHub);

  Report("iad-1",
         {Counted(kShop, "hub", "miss", 1000), Counted("img.shop.example", "hub", "miss", 500),
          Counted("img.shop.example", "hub", "hit", 500)});
  EXPECT_EQ(Traffic("zone=shop")["/total/hub_hits"], "500");
  service.Ok("POST /v1/replan");
  service.Start();
  EXPECT_EQ(route(kShop), R"(["FRA","SIN","origin"])");
  EXPECT_EQ(route("img.shop.example"), kThroughHub);
  EXPECT_THAT(service.Get(absl::StrCat("/v1/explain?pop=ORD&ip=", kShop))["/text"],
              testing::HasSubstr("passes over its hub IAD, whose cache answered only 0 of 1,000"));
  service.Pass(absl::Hours(4), absl::Hours(1));
  EXPECT_EQ(route(kShop), kThroughHub);
}

}  // namespace
}  // namespace uptier
