#include "engine/plan/origin_access.h"

#include <string>

#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

// Returns the PoPs that may connect, and then the hops from SIN, such as "IAD ORD: IAD ORD".
std::string AccessUnder(Scenario scenario, const Health& health = {}) {
  NamedOrigin origin = ShopOrigin({{"192.0.2.1"}});
  origin.registration.upper_tiers_only = true;
  const Plan plan =
      PlanWithHealth(PlanWithOrigin(scenario.Probe("192.0.2.1", kNearIad).Build(), origin), health);
  const OriginAccess access(plan, origin);
  std::string text;
  for (PopId pop = 0; pop < plan.pops().size(); ++pop) {
    if (access.Allows(pop)) absl::StrAppend(&text, text.empty() ? "" : " ", plan.pops()[pop].name);
  }
  text += ":";
  const PopId edge = plan.pops().Find("SIN");
  for (const PopId hop : access.RouteOf(edge, plan.DecideAt(edge, origin.id())).via)
    absl::StrAppend(&text, " ", plan.pops()[hop].name);
  return text;
}

TEST(OriginAccess, AFailureReordersTheUpperTiersAndAddsNone) {
  EXPECT_EQ(AccessUnder({}), "IAD ORD: IAD ORD");
  EXPECT_EQ(AccessUnder({}, {.pops = {{"iad", Outage::kDown}}}), "IAD ORD: ORD IAD");
  EXPECT_EQ(AccessUnder({}, {.pops = {{"iad", Outage::kDown}, {"ord", Outage::kDown}}}),
            "IAD ORD: IAD ORD");
}

TEST(OriginAccess, APinFixesThePopsEvenThroughADrain) {
  Scenario pinned = {.add_overrides = [](Overrides& overrides, const Inventory&) {
    overrides.origin_pins.Set({.zone = ShopZone(), .hostname = kShopHostname}, {"FRA"});
  }};
  EXPECT_EQ(AccessUnder(pinned), "FRA: FRA");
  pinned.down = {"FRA"};
  EXPECT_EQ(AccessUnder(pinned), "FRA: FRA");
}

}  // namespace
}  // namespace uptier
