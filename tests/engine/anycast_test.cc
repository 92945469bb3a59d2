#include "engine/anycast/anycast.h"
#include "engine/anycast/vertex_cover.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

AnycastResult VerdictOn(const Scenario& scenario) {
  return scenario.Build().Decide({Ip("192.0.2.1")}).anycast;
}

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

TEST(Anycast, SeesThroughQueueing) {
  Scenario scenario;
  scenario.Probe("192.0.2.1", "ORD=2 SIN=200", "0").Probe("192.0.2.1", "ORD=200 SIN=2", "900");
  scenario.Probe("192.0.2.1", "ORD=200 SIN=200", "1800");
  EXPECT_EQ(VerdictOn(scenario).verdict, Anycast::kYes);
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

TEST(Vetting, TheMeshExposesAMislocatedPopWhichStillServes) {
  Scenario scenario;  // SIN is really in Ashburn.
  scenario.Probe("192.0.2.1", "SIN=1 IAD=2 ORD=20").Probe("SIN", "IAD=1 ORD=20");
  EXPECT_THAT(SuspectNames(scenario.Build()), ElementsAre("SIN"));
  EXPECT_EQ(Summary(scenario.Build(), "192.0.2.1"), "probe SIN IAD");
}

TEST(Vetting, SuspectsBothEndsWhereItCouldBeEither) {
  EXPECT_THAT(SuspectNames(Scenario().Probe("SIN", "IAD=1").Build()), ElementsAre("IAD", "SIN"));
}

TEST(Vetting, OneDissenterAmongSixteenIsBelieved) {
  EXPECT_EQ(VerdictOn(FleetWithOutlier(15)).verdict, Anycast::kYes);
}

TEST(Vetting, OneDissenterAmongHundredsIsAWrongLocation) {
  EXPECT_EQ(VerdictOn(FleetWithOutlier(200)).verdict, Anycast::kNo);
  EXPECT_THAT(SuspectNames(FleetWithOutlier(200).Build()), ElementsAre("far"));
}

TEST(Vetting, ADissenterThatTheMeshVouchesForIsBelieved) {
  Scenario scenario = FleetWithOutlier(200);
  for (int i = 0; i < 200; ++i) scenario.Probe("far", absl::StrCat("p", i, "=160"));
  for (int i = 0; i < 200; ++i) scenario.Probe(absl::StrCat("p", i), "p0=1 p1=1 p2=1 p3=1");
  EXPECT_EQ(VerdictOn(scenario).verdict, Anycast::kYes);
  EXPECT_THAT(SuspectNames(scenario.Build()), IsEmpty());
}

TEST(VertexCover, SparesAnInnocentHub) {
  // PoP 0 has the most conflicts, but 1, 2 and 3 are needed anyway, and explain them all.
  const Conflict conflicts[] = {{0, 1}, {0, 2}, {0, 3}, {1, 4}, {1, 5},
                                {2, 6}, {2, 7}, {3, 8}, {3, 9}};
  EXPECT_THAT(MinimumVertexCover(conflicts).pops, ElementsAre(1, 2, 3));
}

TEST(VertexCover, HandlesATangleTooLargeToSolveExactly) {
  std::vector<Conflict> conflicts = {{1, 2}};
  for (PopId pop = 1; pop < 500; ++pop) conflicts.push_back({0, pop});
  const VertexCover cover = MinimumVertexCover(conflicts);
  EXPECT_EQ(cover.fewest, 2);
  EXPECT_THAT(cover.pops, ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace uptier
