#include "engine/health/check_target.h"

#include "tests/engine/health/running_fleet.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

TEST(CheckTarget, IsAboutAPopAHostnameOrAnAddressThatTheGuardAllows) {
  const Plan plan = RunningFleet().plan();
  for (const auto& [target, endpoint] : {std::pair("fra", "10.0.0.1:7443"),
                                         {"WWW.shop.example", "192.0.2.1:443"},
                                         {"192.0.2.7:81", "192.0.2.7:81"}}) {
    EXPECT_EQ(CheckTarget::About(target, plan).value().servers.at(0).endpoint(), endpoint);
  }
  EXPECT_ERROR(CheckTarget::About("127.0.0.1", plan), "loopback");
  EXPECT_TRUE(absl::IsNotFound(CheckTarget::About("unknown.example", plan).status()));
}

TEST(CheckTarget, AWildcardIsCheckedUnderARealName) {
  const Plan plan =
      PlanWithOrigin(RunningFleet().plan(), ShopOrigin({{"192.0.2.9"}}, "*.eu.shop.example"));
  const CheckTarget target = CheckTarget::About("a.eu.shop.example", plan).value();
  EXPECT_EQ(target.host_header, "www.eu.shop.example");
  EXPECT_EQ(target.sni, "www.eu.shop.example");
}

}  // namespace
}  // namespace uptier
