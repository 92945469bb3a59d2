#include "engine/health/pop_checks.h"

#include "tests/engine/health/running_fleet.h"

namespace uptier {
namespace {

TEST(PopChecks, HoldAfterACustomersEditButNotAfterAPinOrAnOutage) {
  const Plan plan = RunningFleet().plan();
  const PopChecks checks(plan, MakeWitnessSet(plan.pops(), {}), {});
  EXPECT_TRUE(checks.HoldFor(PlanWithOrigin(plan, ShopOrigin({{"192.0.2.9"}}))));
  EXPECT_FALSE(checks.HoldFor(PlanWithHealth(plan, {.pops = {{"fra", Outage::kDown}}})));
  Overrides pinned = plan.overrides();
  pinned.origin_pins.Set({Ip("192.0.2.9")}, {"SIN"});
  EXPECT_FALSE(checks.HoldFor(plan.With(pinned, 9)));
}

}  // namespace
}  // namespace uptier
