#include "engine/plan/tiers_in_use.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

TEST(UpperTiersInUse, HasAPopOnlyWhileSomethingNamesIt) {
  const Plan plan =
      Scenario{.pops = "pop,lat,lon,tier\nFRA,50,9,1\nIAD,39,-77,1\nAKL,-37,175,2\n"}.Build();
  const PopId akl = plan.pops().Find("AKL");
  EXPECT_TRUE(UpperTiersInUse(plan)[plan.pops().Find("FRA")]);
  EXPECT_FALSE(UpperTiersInUse(plan)[akl]);

  std::vector<Overrides> naming(3, plan.overrides());
  naming[0].origin_pins.Set({Ip("192.0.2.1")}, {"FRA", "AKL"});
  naming[1].choices =
      std::make_shared<StickyChoices>(StickyChoices{.addresses = {{Ip("192.0.2.1"), {akl}}}});
  naming[2].deployment =
      std::make_shared<Deployment>(Deployment{.cutover = {.parents = {{{}, {"akl"}}}}});
  for (const Overrides& overrides : naming)
    EXPECT_TRUE(UpperTiersInUse(plan.With(overrides, 2))[akl]);
}

}  // namespace
}  // namespace uptier
