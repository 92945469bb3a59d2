#include "engine/anycast/vetting.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// `size` PoPs in Frankfurt, and one that is listed in Singapore, all 1 ms from the target.
Scenario FleetWithOutlier(int size) {
  Scenario scenario = {.pops = "pop,lat,lon\nfar,1.35,103.82\n"};
  scenario.Probe("192.0.2.1", "far=1");
  for (int i = 0; i < size; ++i) {
    absl::StrAppend(&scenario.pops, "p", i, ",50.11,8.68\n");
    scenario.Probe("192.0.2.1", absl::StrCat("p", i, "=1"));
  }
  return scenario;
}

Anycast VettedVerdict(const Scenario& scenario) {
  return scenario.Build().measurements().About(Ip("192.0.2.1")).anycast.verdict;
}

TEST(Vetting, TheMeshExposesAMislocatedPopWhichStillServes) {
  Scenario scenario;  // SIN is really in Ashburn.
  scenario.Probe("192.0.2.1", "SIN=1 IAD=2 ORD=20").Probe("SIN", "IAD=1 ORD=20");
  EXPECT_THAT(SuspectNames(scenario.Build()), ElementsAre("SIN"));
  EXPECT_EQ(Summary(scenario.Build(), "192.0.2.1"), "probe SIN IAD");
}

TEST(Vetting, OneFalselyLowSampleMakesNoSuspect) {
  EXPECT_THAT(SuspectNames(Scenario().Probe("SIN", "IAD=220 IAD=1 IAD=221").Build()), IsEmpty());
}

TEST(Vetting, ALocationIsKeptOnlyIfItsErrorIsSmallAndMayBeAnothers) {
  const auto keeps_ord = [](string_view round_trips) {
    const Plan plan = Scenario().Probe("ORD", round_trips).Build();
    EXPECT_THAT(SuspectNames(plan), testing::Contains("ORD"));
    return plan.measurements().LocationOf(plan.pops().Find("ORD")).has_value();
  };
  EXPECT_TRUE(keeps_ord("IAD=7"));
  EXPECT_FALSE(keeps_ord("IAD=1"));
  EXPECT_FALSE(keeps_ord("IAD=7 IAD2=7"));
}

TEST(Vetting, SuspectsBothEndsWhereItCouldBeEither) {
  EXPECT_THAT(SuspectNames(Scenario().Probe("SIN", "IAD=1").Build()), ElementsAre("IAD", "SIN"));
}

TEST(Vetting, OneOutlierAmongSixteenIsBelieved) {
  EXPECT_EQ(VettedVerdict(FleetWithOutlier(15)), Anycast::kYes);
}

TEST(Vetting, OneOutlierAmongHundredsIsAWrongLocation) {
  EXPECT_EQ(VettedVerdict(FleetWithOutlier(200)), Anycast::kNo);
  EXPECT_THAT(SuspectNames(FleetWithOutlier(200).Build()), ElementsAre("far"));
}

TEST(Vetting, AnOutlierThatTheMeshVerifiesIsBelieved) {
  Scenario scenario = FleetWithOutlier(200);
  for (int i = 0; i < 200; ++i) scenario.Probe("far", absl::StrCat("p", i, "=160"));
  for (int i = 0; i < 200; ++i) scenario.Probe(absl::StrCat("p", i), "p0=1 p1=1 p2=1 p3=1");
  EXPECT_EQ(VettedVerdict(scenario), Anycast::kYes);
  EXPECT_THAT(SuspectNames(scenario.Build()), IsEmpty());
}

}  // namespace
}  // namespace uptier
