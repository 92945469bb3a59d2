#include "engine/plan/route.h"

#include <string>

#include "absl/strings/str_join.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

std::string RouteOf(const Plan& plan, string_view edge, string_view ip) {
  const Route route =
      RouteFrom(plan.pops().Find(edge), plan.Decide({Ip(ip)}).tiers, plan.measurements());
  return absl::StrJoin(HopNames(route, plan.pops()), " ");
}

TEST(Route, NeverLeadsBackToItsEdge) {
  const Plan plan = Scenario().Probe("192.0.2.1", "IAD=1 ORD=20").Build();
  EXPECT_EQ(RouteOf(plan, "SIN", "192.0.2.1"), "IAD ORD origin");
  EXPECT_EQ(RouteOf(plan, "ORD", "192.0.2.1"), "IAD origin");
  EXPECT_EQ(RouteOf(plan, "IAD", "192.0.2.1"), "origin");
}

TEST(Route, ASpreadPrefersTheMeshToTheMap) {
  EXPECT_EQ(RouteOf(Scenario().Build(), "HKG", "192.0.2.1"), "SIN NRT origin");
  EXPECT_EQ(RouteOf(Scenario().Probe("HKG", "SIN=90 NRT=45").Build(), "HKG", "192.0.2.1"),
            "NRT SIN origin");
}

}  // namespace
}  // namespace uptier
