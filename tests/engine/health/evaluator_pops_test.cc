#include <vector>

#include "engine/health/evaluator.h"
#include "tests/engine/health/running_fleet.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Witnesses, PromoteTheFallbackOnTheSecondCheckAndFailBackAfterTheHold) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(1, kIadDead, {"iad"});
  EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe IAD ORD");
  witnessed.Pass(1, kIadDead, {"iad"});
  EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe ORD FRA");
  witnessed.Pass(19, kAllWell);
  witnessed.Pass(1, kIadDead);
  witnessed.Pass(20, kAllWell);
  EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe ORD FRA");
  witnessed.Pass(1, kAllWell);
  EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe IAD ORD");
}

TEST(Witnesses, PromoteTheFallbackAheadOfTheDeadPopsNeighbour) {
  Scenario scenario;
  scenario.Probe(kMainAddress, "IAD=1 IAD2=2 ORD=20");
  WitnessedFleet witnessed(scenario.Build(), {});
  witnessed.Pass(2, kIadDead);
  EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe ORD IAD2");
}

TEST(Witnesses, IgnoreAPopThatFailsEveryOtherCheck) {
  WitnessedFleet witnessed = RunningFleet();
  const uint64_t version = witnessed.plan().version();
  for (int i = 0; i < 20; ++i) witnessed.Pass(1, i % 2 == 0 ? kIadDead : kAllWell);
  EXPECT_EQ(witnessed.plan().version(), version);
}

TEST(Witnesses, OneCannotCauseAFailoverEvenIfAllOthersAreSilent) {
  WitnessedFleet witnessed = RunningFleet(kFivePops, {{"home", "home"}});
  witnessed.Pass(10, Failing("home>pop iad,home>" + MainSubject(kShopHostname)),
                 {"fra", "iad", "nrt", "ord", "sin"});
  EXPECT_EQ(RouteAt(witnessed, "SIN"), "IAD ORD origin");
  EXPECT_FALSE(OriginIn(witnessed).on_standby);
}

TEST(Witnesses, OneCannotBlockAFailover) {
  WitnessedFleet witnessed = RunningFleet(kThreePops, {{"home", "home"}});
  witnessed.Pass(2, Failing("fra>pop iad,ord>pop iad"), {"iad"});
  EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe ORD FRA");
}

TEST(Witnesses, ThreePopsAreEnoughAndALiarAmongThemMisleadsOnlyItself) {
  WitnessedFleet witnessed = RunningFleet(kThreePops);
  witnessed.Pass(3, Failing("fra>pop iad"), {"iad"});
  EXPECT_EQ(RouteAt(witnessed, "FRA"), "ORD origin");
  EXPECT_EQ(RouteAt(witnessed, "ORD"), "IAD origin");
  witnessed.Pass(2, kIadDead, {"iad"});
  EXPECT_EQ(RouteAt(witnessed, "ORD"), "origin");
}

TEST(Witnesses, ALiarAmongThreeCannotFreezeThePlan) {
  WitnessedFleet witnessed = RunningFleet(kThreePops);
  for (int i = 0; i < 3; ++i) {
    witnessed.now += absl::Seconds(15);
    WitnessedFleet::Report lie = witnessed.Check("fra", Failing("fra>pop iad,fra>pop ord"));
    lie.isolated = false;
    witnessed.Deliver(lie);
    witnessed.Deliver(witnessed.Check("ord", kIadDead));
    witnessed.Evaluate();
  }
  EXPECT_THAT(witnessed.plan().health().alarmed, IsEmpty());
  EXPECT_EQ(RouteAt(witnessed, "ORD"), "origin");
}

TEST(Witnesses, ACutLapsesIfItsEdgeStopsChecking) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(3, Failing("sin>pop iad"));
  witnessed.Pass(20, kAllWell, {"sin"});
  EXPECT_EQ(RouteAt(witnessed, "SIN"), "ORD FRA origin");
  witnessed.Pass(8, kAllWell, {"sin"});
  EXPECT_EQ(RouteAt(witnessed, "SIN"), "IAD ORD origin");
}

TEST(Witnesses, ThoseThatShareANetworkOrAFacilityAreOneFailureDomain) {
  for (const char* column : {"asn", "facility"}) {
    WitnessedFleet witnessed = RunningFleet(absl::StrCat(
        "pop,lat,lon,", column, "\nIAD,39,-77,1\nFRA,50,9,2\nORD,42,-88,2\nSIN,1,104,1\n"));
    witnessed.Pass(5, kIadDead);
    EXPECT_THAT(witnessed.plan().health().pops, IsEmpty()) << column;
  }
}

TEST(Witnesses, APartitionChangesOnlyTheRoutesOfThoseItCutsOff) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(3, Failing("sin>pop iad,nrt>pop iad"));
  EXPECT_EQ(RouteAt(witnessed, "SIN"), "ORD FRA origin");
  EXPECT_EQ(RouteAt(witnessed, "FRA"), "IAD ORD origin");
  witnessed.Pass(21, kAllWell);
  EXPECT_EQ(RouteAt(witnessed, "SIN"), "IAD ORD origin");
}

TEST(Witnesses, OneThatLosesAllItsPeersIsIsolatedAndItsFailedChecksDoNotCount) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(4, Failing("iad>*,fra>*"));
  EXPECT_THAT(witnessed.plan().health().pops, ElementsAre(testing::Pair("fra", Outage::kIsolated),
                                                          testing::Pair("iad", Outage::kIsolated)));
  EXPECT_EQ(RouteAt(witnessed, "FRA"), "origin");
  EXPECT_FALSE(OriginIn(witnessed).on_standby);
}

TEST(Witnesses, FreezeWhenMostOfTheFleetLooksDown) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(5, Failing("*>pop iad,*>pop ord,*>pop fra,*>" + MainSubject(kShopHostname)));
  EXPECT_THAT(witnessed.plan().health().alarmed, ElementsAre(""));
  EXPECT_EQ(RouteAt(witnessed, "SIN"), "IAD ORD origin");
  EXPECT_FALSE(OriginIn(witnessed).on_standby);
  witnessed.Pass(5, kIadDead);
  EXPECT_THAT(witnessed.plan().health().alarmed, IsEmpty());
  EXPECT_EQ(RouteAt(witnessed, "SIN"), "ORD FRA origin");
}

TEST(Witnesses, AReportThatWasHeldUpIsNoEvidence) {
  WitnessedFleet witnessed = RunningFleet(kThreePops);
  std::vector<WitnessedFleet::Report> held;
  for (int i = 0; i < 2; ++i) {
    witnessed.now += absl::Seconds(15);
    for (const char* witness : {"fra", "ord"}) held.push_back(witnessed.Check(witness, kIadDead));
  }
  witnessed.now += absl::Minutes(1);
  for (const WitnessedFleet::Report& report : held) witnessed.Deliver(report);
  witnessed.Evaluate();
  EXPECT_THAT(witnessed.plan().health().pops, IsEmpty());
}

TEST(Witnesses, InALargeFleetAFewOfThemTakeADeadPopOutAsQuickly) {
  std::string pops = "pop,lat,lon,tier\nFRA,50,9,1\nIAD,39,-77,1\nORD,42,-88,1\n";
  for (int i = 0; i < 60; ++i) absl::StrAppend(&pops, "P", i, ",0,", i, ",2\n");
  WitnessedFleet witnessed = RunningFleet(pops);
  witnessed.Pass(2, Failing("*>pop p7"), {"p7"});
  EXPECT_THAT(witnessed.plan().health().pops, ElementsAre(testing::Pair("p7", Outage::kDown)));
  witnessed.Pass(3, Failing("*>pop p7,p9>pop iad"), {"p7"});
  EXPECT_EQ(RouteAt(witnessed, "P9"), "ORD FRA origin");
}

}  // namespace
}  // namespace uptier
