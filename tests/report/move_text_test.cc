#include "report/move_text.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(MoveText, DescribesEachShapeOfUpperTiers) {
  EXPECT_EQ(Describe(NamedTiers{"IAD", "ORD"}), "IAD, then ORD");
  EXPECT_EQ(Describe(NamedTiers{"IAD"}), "IAD");
  EXPECT_EQ(Describe(NamedTiers{.spread = {"FRA", "IAD", "SIN"}}), "spread over FRA, IAD and SIN");
  EXPECT_EQ(Describe(NamedTiers()), "none");
}

TEST(MoveText, GivesTheEvidenceOfTheLaterPlan) {
  const Plan before = Scenario().Probe("198.18.128.1", kNearIad).Build();
  const auto why = [&](const Plan& after) {
    const OriginId origins[] = {{Ip("198.18.128.1")}};
    return WhyMoved(MovesAmong(origins, before, after, 1).at(0), after);
  };
  EXPECT_THAT(why(Scenario().Probe("198.18.128.1", kNearFra).Build()),
              AllOf(HasSubstr("FRA costs 1.0 ms"), HasSubstr("IAD costs 90.0 ms")));
  EXPECT_THAT(why(Scenario().Build()),
              AllOf(HasSubstr("no longer by probe"), HasSubstr("aws:ap-southeast-1")));
  EXPECT_EQ(why(PlanWithHealth(before, {.pops = {{"iad", Outage::kDown}}})), "by failover");
}

}  // namespace
}  // namespace uptier
