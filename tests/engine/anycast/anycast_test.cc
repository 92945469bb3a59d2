#include "engine/anycast/anycast.h"

#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;

AnycastResult VerdictOn(const Scenario& scenario) {
  return scenario.Build().Decide({Ip("192.0.2.1")}).anycast;
}

TEST(Anycast, KeepsItsProof) {
  const Plan plan = Scenario().Probe("192.0.2.1", "ORD=1 SIN=2 FRA=3 IAD=20").Build();
  const AnycastResult result = plan.Decide({Ip("192.0.2.1")}).anycast;
  EXPECT_EQ(result.verdict, Anycast::kYes);
  EXPECT_EQ(result.instances, 3);
  const Conflict proof = result.proof.value_or(Conflict{kNoPop, kNoPop});
  EXPECT_EQ(plan.pops().NameOf(proof.a), "ORD");
  EXPECT_EQ(plan.pops().NameOf(proof.b), "SIN");
  EXPECT_NEAR(proof.gap_km(), 15072 - 3 * 102.1, 5);
}

TEST(Anycast, TurnsAtTheSpeedOfLight) {  // ORD and SIN are 147.6 ms apart.
  EXPECT_EQ(VerdictOn(Scenario().Probe("192.0.2.1", "ORD=74 SIN=74")).verdict, Anycast::kNo);
  EXPECT_EQ(VerdictOn(Scenario().Probe("192.0.2.1", "ORD=73 SIN=74")).verdict, Anycast::kYes);
}

TEST(Anycast, IsUnknownWithoutTwoLocatedAnswers) {
  EXPECT_EQ(VerdictOn(Scenario().Probe("192.0.2.1", "ORD=1 SIN=0 FRA=")).verdict,
            Anycast::kUnknown);
  EXPECT_EQ(VerdictOn(Scenario{.pops = "pop,lat,lon\nA,1,1\nB,,\n"}.Probe("192.0.2.1", "A=1 B=1"))
                .verdict,
            Anycast::kUnknown);
}

// Returns the verdict after one round for each element of `rounds`.
Anycast VerdictAfter(std::initializer_list<string_view> rounds) {
  Scenario scenario;
  int time = 0;
  for (const string_view round : rounds)
    scenario.Probe("192.0.2.1", round, absl::StrCat(time += 900));
  return VerdictOn(scenario).verdict;
}

TEST(Anycast, SeesThroughQueueing) {
  EXPECT_EQ(VerdictAfter({"ORD=2 SIN=200", "ORD=200 SIN=2", "ORD=3 SIN=2", "ORD=200 SIN=200"}),
            Anycast::kYes);
}

TEST(Anycast, OneFalselyLowSampleDecidesNothing) {
  EXPECT_EQ(VerdictAfter({"ORD=2 SIN=200", "ORD=2 SIN=0.3", "ORD=2 SIN=200"}), Anycast::kNo);
  EXPECT_EQ(VerdictAfter({"ORD=2 SIN=200 SIN=0.3"}), Anycast::kNo);
}

TEST(Anycast, ARouteThatFlapsBetweenTwoInstancesIsFound) {
  EXPECT_EQ(VerdictAfter({"ORD=2 SIN=3", "ORD=2 SIN=200", "ORD=2 SIN=7", "ORD=2 SIN=200"}),
            Anycast::kYes);
}

TEST(Anycast, AMoveIsNotAnycastInAnyRound) {
  constexpr string_view kBefore = "ORD=2 SIN=200";
  constexpr string_view kAfter = "ORD=200 SIN=2";
  EXPECT_EQ(VerdictAfter({kBefore, kBefore, kBefore, kAfter}), Anycast::kNo);
  EXPECT_EQ(VerdictAfter({kBefore, kBefore, kAfter, kAfter}), Anycast::kNo);
  EXPECT_EQ(VerdictAfter({kBefore, kAfter, kAfter, kAfter}), Anycast::kNo);
}

TEST(Anycast, AnOriginThatMovedIsNotAnycast) {
  Scenario scenario;
  scenario.Probe("192.0.2.1", "ORD=2 SIN=200", "0").Probe("192.0.2.1", "ORD=200 SIN=2", "900");
  EXPECT_EQ(VerdictOn(scenario).verdict, Anycast::kNo);
}

TEST(Anycast, NorIsItWhileSomePopHasYetToSeeTheMove) {
  Scenario just_moved;
  just_moved.Probe("192.0.2.1", "ORD=2 SIN=200", "0").Probe("192.0.2.1", "SIN=2", "900");
  EXPECT_EQ(VerdictOn(just_moved).verdict, Anycast::kNo);
  Scenario long_ago;
  long_ago.Probe("192.0.2.1", "ORD=2", "0").Probe("192.0.2.1", "SIN=2 IAD=220", "36000");
  EXPECT_EQ(VerdictOn(long_ago).verdict, Anycast::kNo);
}

TEST(Anycast, LocatesEachInstanceTheBestKnownFirst) {
  const Plan plan = Scenario().Probe("192.0.2.1", "FRA=3 IAD=20 ORD=1 SIN=2").Build();
  std::vector<string_view> pops;
  for (const AnycastInstance& instance : plan.measurements().InstancesOf(Ip("192.0.2.1"))) {
    pops.push_back(plan.pops().NameOf(instance.pop));
    EXPECT_NEAR(instance.radius_km, 102.1 * static_cast<double>(pops.size()), 1);
  }
  EXPECT_THAT(pops, ElementsAre("ORD", "SIN", "FRA"));
}

}  // namespace
}  // namespace uptier
