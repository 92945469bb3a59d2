#include "report/caveats.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

std::vector<std::string> CaveatsOf(const Plan& plan, const OriginId& id = {Ip("192.0.2.1")}) {
  return Caveats(plan.DecideAt(kNoPop, id), plan);
}

TEST(Caveats, ASoundDecisionHasNoneUntilItFailsOver) {
  const Plan plan = Scenario().Probe("192.0.2.1", kNearIad).Build();
  EXPECT_THAT(CaveatsOf(plan), IsEmpty());
  EXPECT_THAT(CaveatsOf(PlanWithHealth(plan, {.pops = {{"iad", Outage::kDown}}})),
              ElementsAre(AllOf(HasSubstr("IAD is down"), HasSubstr("IAD, then ORD"))));
}

TEST(Caveats, NameAMissingFallbackOrUpperTier) {
  Scenario scenario = Scenario{.pops = "pop,lat,lon\nA,,\nB,,\n"}.Probe("192.0.2.1", "A=1 B=2");
  scenario.down = {"B"};
  EXPECT_THAT(CaveatsOf(scenario.Build()), ElementsAre(HasSubstr("no fallback")));
  scenario.down = {"A", "B"};
  EXPECT_THAT(CaveatsOf(scenario.Build()), ElementsAre(HasSubstr("straight to the origin")));
}

TEST(Caveats, IncludeTheStateOfANamedOrigin) {
  NamedOrigin origin = ShopOrigin({{"192.0.2.1"}, {"192.0.2.2", 0, 1, kStandbyGroup}});
  origin.resolve_error = "no answer";
  origin.on_standby = true;
  origin.unproven = {"192.0.2.1:443"};
  EXPECT_THAT(CaveatsOf(PlanWithOrigin(Scenario().Build(), origin), origin.id()),
              ElementsAre("no answer.", HasSubstr("standby"), HasSubstr("192.0.2.1:443")));
}

TEST(CaveatCollector, KeepsTheFirstFewAndCountsTheRest) {
  const Plan plan = Scenario{.pops = "pop,lat,lon\nA,,\n", .down = {"A"}}.Build();
  Warnings warnings;
  CaveatCollector collector(plan, warnings);
  for (size_t i = 0; i < Warnings::kExamplesPerKind + 3; ++i)
    collector.Observe(plan.Decide({Ip("192.0.2.1")}));
  collector.Finish();
  ASSERT_THAT(warnings.Lines(), SizeIs(Warnings::kExamplesPerKind + 1));
  EXPECT_THAT(warnings.Lines().front(), StartsWith("192.0.2.1: "));
  EXPECT_THAT(warnings.Lines().back(), HasSubstr("3 more origins"));
}

}  // namespace
}  // namespace uptier
