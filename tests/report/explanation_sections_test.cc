#include "report/explanation_sections.h"

#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Section = Paragraphs (*)(const Explanation&, const Plan&);

std::string SectionOf(Section section, const Plan& plan, const char* origin) {
  return absl::StrJoin(section(Explain(plan, OriginId::Parse(origin, "shop").value()), plan), "\n");
}

// Has an origin for each of most bases.
Plan ExplainedPlan() {
  Scenario scenario = WithTimings(kBackendInSingapore);
  scenario.hints = "shop,192.0.2.3,aws,ap-southeast-1\n";
  scenario.Probe("192.0.2.1", "IAD=1 IAD2=2 ORD=20 NRT=").Probe("192.0.2.2", kFromEverywhere);
  scenario.Probe("192.0.2.3", kNearIad).Probe("192.0.2.4", "JNB=1 FRA=150 SIN=160");
  return scenario.Build();
}

TEST(Reasons, NameEachSampleThatWasSetAside) {
  const Plan plan = Scenario().Probe("192.0.2.1", "IAD=2 SIN=220 SIN=0.3 SIN=221").Build();
  EXPECT_THAT(SectionOf(Reasons, plan, "192.0.2.1"),
              AllOf(HasSubstr("set aside"), HasSubstr("SIN's 0.3")));
}

TEST(Reasons, SayHowConfidentAPlacementIs) {
  EXPECT_THAT(SectionOf(Reasons, ExplainedPlan(), kTimedFrontDoor),
              testing::ContainsRegex("Confidence .* is (moderate|high)"));
}

TEST(Reasons, SayThatAMislocatedPopWinsNothingByGeography) {
  const Plan plan = Scenario().Probe("SIN", "IAD=1 ORD=20").Build();  // SIN is really in Ashburn.
  EXPECT_EQ(Summary(plan, "198.18.128.1"), "range NRT FRA");
  EXPECT_THAT(SectionOf(Reasons, plan, "198.18.128.1"),
              testing::ContainsRegex("SIN is listed as nearer.*false"));
}

TEST(Reasons, NameTheRuleAndItsEvidence) {
  const Plan plan = ExplainedPlan();
  for (const auto& [origin, words] : {std::pair("192.0.2.1", "IAD does best"),
                                      {"192.0.2.2", "at least 3 places"},
                                      {"192.0.2.3", "contradict the hint"},
                                      {"192.0.2.9", "no range file"},
                                      {"198.18.0.1", "198.18.0.0/17"},
                                      {"198.18.0.1", "by geography"},
                                      {"198.19.0.1", "location is unknown"},
                                      {"203.0.113.1", "front door"},
                                      {kTimedFrontDoor, "distance from SIN"}}) {
    EXPECT_THAT(SectionOf(Reasons, plan, origin), HasSubstr(words));
  }
}

TEST(Alternatives, SayWhyTheRunnerUpOrAFasterPopWasNotChosen) {
  const Plan plan = ExplainedPlan();
  for (const auto& [origin, words] : {std::pair("192.0.2.1", "IAD2 came second at 2.0 ms"),
                                      {"192.0.2.1", "shares facility"},
                                      {"192.0.2.2", "front end"},
                                      {"192.0.2.3", "219.0 ms faster than SIN"},
                                      {"192.0.2.4", "tier 3"},
                                      {"198.18.0.1", "ORD is the nearest"}}) {
    EXPECT_THAT(SectionOf(Alternatives, plan, origin), HasSubstr(words));
  }
}

TEST(Advice, FitsTheBasis) {
  const Plan plan = ExplainedPlan();
  for (const auto& [origin, words] : {std::pair("192.0.2.1", "does not answer NRT"),
                                      {"192.0.2.2", "uptier hint set 192.0.2.2"},
                                      {"192.0.2.3", "Check the hint"},
                                      {"192.0.2.4", "Nothing is needed"},
                                      {"198.19.0.1", "--regions"}}) {
    EXPECT_THAT(SectionOf(Advice, plan, origin), HasSubstr(words));
  }
}

TEST(Advice, ForACustomerHasNoneOfTheOperatorsSteps) {
  const Plan plan = Scenario().Build();
  Explanation why = Explain(plan, {Ip("192.0.2.9"), ShopZone()});
  why.for_customer = true;
  EXPECT_THAT(Advice(why, plan), ElementsAre(AllOf(HasSubstr("hint"), Not(HasSubstr("uptier")))));
}

TEST(Addresses, GiveEachMembersShareAndPlace) {
  const NamedOrigin pool = ShopOrigin({{"192.0.2.1", 0, 3}, {"198.18.128.1"}});
  const Plan plan = PlanWithOrigin(ExplainedPlan(), pool);
  EXPECT_THAT(Addresses(Explain(plan, pool.id()), plan),
              ElementsAre(AllOf(HasSubstr("75%"), HasSubstr("nearest to IAD")),
                          AllOf(HasSubstr("25%"), HasSubstr("aws:ap-southeast-1"))));
}

}  // namespace
}  // namespace uptier
