#include "engine/health/check_target.h"

#include "tests/engine/health/running_fleet.h"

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

}  // namespace
}  // namespace uptier
