#include "store/codec/deployment_codec.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(DeploymentCodec, ADeploymentKeepsEveryField) {
  const Zone shop = Zone::Parse("shop").value();
  const Deployment deployment = {
      .nodes = {{"fra-1", {"fra-1", "FRA", Ip("192.0.2.1"), 8443, 2, true, true}}},
      .cutover = {.parents = {{{"", shop, "sin"}, {"fra", "ord"}}, {{"www.shop.example"}, {}}},
                  .zones = {{shop, false}},
                  .pops = {{"sin", true}},
                  .percent = 30},
      .allowed_ranges = {IpPrefix::Parse("198.51.100.0/24").value()},
      .fleet_ranges = {IpPrefix::Parse("2001:db8::/32").value()},
      .sealed_contours = {"eu"}};
  EXPECT_TRUE(FromStored(ToStored(deployment)).value() == deployment);
}

TEST(DeploymentCodec, AnEmptyMessageEnablesEveryOrigin) {
  EXPECT_EQ(FromStored(stored::Deployment()).value().cutover.percent, 100);
}

TEST(DeploymentCodec, TheHealthKeepsEveryField) {
  const Health health = {
      .pops = {{"a", Outage::kDown}, {"b", Outage::kIsolated}, {"c", Outage::kUnproven}},
      .cuts = {{"a", "d"}},
      .alarmed = {"eu"},
      .witnessed = {"us"}};
  EXPECT_TRUE(FromStored(ToStored(health)) == health);
}

}  // namespace
}  // namespace uptier
