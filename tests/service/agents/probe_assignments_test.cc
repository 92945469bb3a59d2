#include "service/agents/probe_assignments.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

TEST(ProbeAssignments, ALargePlanIsAssignedOnceForAWhileAndASmallOneAtEachVersion) {
  ProbeAssignments assignments;
  const auto under = [&](const Plan& plan, int seconds) {
    return assignments
        .Under(std::make_shared<const Plan>(plan), absl::FromUnixSeconds(seconds), absl::Minutes(1))
        ->plan->version();
  };
  const Plan small = Scenario().Build();
  Overrides overrides = small.overrides();
  for (int i = 0; i < 1001; ++i)
    overrides.origins.Put(ShopOrigin({{"192.0.2.1"}}, absl::StrCat("h", i, ".example")));
  EXPECT_EQ(under(small, 0), 1);
  EXPECT_EQ(under(small.With(small.overrides(), 2), 0), 2);
  EXPECT_EQ(under(small.With(overrides, 3), 60), 3);
  EXPECT_EQ(under(small.With(overrides, 4), 119), 3);
  EXPECT_EQ(under(small.With(overrides, 4), 120), 4);

  const Deployment enrolled = {.nodes = {{"n", {"n", "FRA", Ip("198.51.100.1")}}}};
  EXPECT_EQ(under(PlanWithDeployment(small.With(overrides, 4), enrolled), 120), 5);
}

}  // namespace
}  // namespace uptier
