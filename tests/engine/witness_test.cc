#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/health/admission.h"
#include "engine/plan/route.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/witnessed_fleet.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr char kSite[] = "www.shop.example";
constexpr char kAddress[] = "192.0.2.1";
constexpr char kFivePops[] =
    "pop,latitude,longitude\nFRA,50,9\nIAD,39,-77\nNRT,36,140\nORD,42,-88\nSIN,1,104\n";
constexpr char kThreePops[] = "pop,latitude,longitude\nFRA,50,9\nIAD,39,-77\nORD,42,-88\n";

// `faults` lists "WITNESS>SUBJECT", with * for every witness, between commas.
WitnessedFleet::Eyes Failing(const std::string& faults, CheckStatus status = CheckStatus::kDown) {
  const std::set<std::string> broken = absl::StrSplit(faults, ',');
  return [=](const std::string& witness, const std::string& subject) {
    return broken.contains(witness + ">" + subject) || broken.contains("*>" + subject) ||
                   broken.contains(witness + ">*")
               ? status
               : CheckStatus::kUp;
  };
}

const WitnessedFleet::Eyes kAllWell = Failing("");
const WitnessedFleet::Eyes kIadDead = Failing("*>pop iad");
const WitnessedFleet::Eyes kMainDead = Failing("*>" + MainSubject(kSite));

NamedOrigin SiteWithStandby(bool auto_failback = false) {
  return {Normalize({.zone = Zone::Parse("shop").value(),
                     .hostname = kSite,
                     .members = {{kAddress}, {.name = "192.0.2.2", .group = kStandbyGroup}},
                     .auto_failback = auto_failback},
                    Catalogue())
              .value()};
}

WitnessedFleet Running(const std::string& pops = kFivePops,
                       const std::vector<Witness>& outside = {}) {
  Scenario scenario = {.pops = pops};
  scenario.Probe(kAddress, "IAD=1 ORD=20 FRA=90").Probe("192.0.2.2", "IAD=90 ORD=105 FRA=1");
  WitnessedFleet witnessed(scenario.Build(), outside);
  witnessed.SetOrigin(SiteWithStandby());
  witnessed.Pass(2, kAllWell);
  return witnessed;
}

std::string Way(const WitnessedFleet& witnessed, string_view edge) {
  const Plan& plan = witnessed.plan();
  const PopId id = plan.pops().Find(edge);
  return absl::StrJoin(
      HopNames(RouteFrom(id, plan.DecideAt(id, {Ip(kAddress)}).tiers, plan.measurements()),
               plan.pops()),
      " ");
}

const NamedOrigin& SiteIn(const WitnessedFleet& witnessed) {
  return *witnessed.plan().overrides().origins.Find({.hostname = kSite});
}

std::vector<std::string> Serving(const NamedOrigin& origin) {
  std::vector<std::string> addresses;
  for (const Server& server : origin.ServersFor("")) addresses.push_back(server.address.ToString());
  return addresses;
}

TEST(Witnesses, PromoteTheFallbackOnTheSecondCheckAndFailBackAfterTheHold) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(1, kIadDead, {"iad"});
  EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe IAD ORD");
  witnessed.Pass(1, kIadDead, {"iad"});
  EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe ORD FRA");
  witnessed.Pass(19, kAllWell);
  witnessed.Pass(1, kIadDead);
  witnessed.Pass(20, kAllWell);
  EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe ORD FRA");
  witnessed.Pass(1, kAllWell);
  EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe IAD ORD");
}

TEST(Witnesses, PromoteTheFallbackAheadOfTheDeadPopsNeighbour) {
  Scenario scenario;
  scenario.Probe(kAddress, "IAD=1 IAD2=2 ORD=20");
  WitnessedFleet witnessed(scenario.Build(), {});
  witnessed.Pass(2, kIadDead);
  EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe ORD IAD2");
}

TEST(Witnesses, IgnoreAPopThatFailsEveryOtherCheck) {
  WitnessedFleet witnessed = Running();
  const uint64_t version = witnessed.plan().version();
  for (int i = 0; i < 20; ++i) witnessed.Pass(1, i % 2 == 0 ? kIadDead : kAllWell);
  EXPECT_EQ(witnessed.plan().version(), version);
}

TEST(Witnesses, OneCannotCauseAFailoverEvenIfAllOthersAreSilent) {
  WitnessedFleet witnessed = Running(kFivePops, {{"home", "home"}});
  witnessed.Pass(10, Failing("home>pop iad,home>" + MainSubject(kSite)),
                 {"fra", "iad", "nrt", "ord", "sin"});
  EXPECT_EQ(Way(witnessed, "SIN"), "IAD ORD origin");
  EXPECT_FALSE(SiteIn(witnessed).on_standby);
}

TEST(Witnesses, OneCannotBlockAFailover) {
  WitnessedFleet witnessed = Running(kThreePops, {{"home", "home"}});
  witnessed.Pass(2, Failing("fra>pop iad,ord>pop iad"), {"iad"});
  EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe ORD FRA");
}

TEST(Witnesses, ThreePopsAreEnoughAndALiarAmongThemMisleadsOnlyItself) {
  WitnessedFleet witnessed = Running(kThreePops);
  witnessed.Pass(3, Failing("fra>pop iad"), {"iad"});
  EXPECT_EQ(Way(witnessed, "FRA"), "ORD origin");
  EXPECT_EQ(Way(witnessed, "ORD"), "IAD origin");
  witnessed.Pass(2, kIadDead, {"iad"});
  EXPECT_EQ(Way(witnessed, "ORD"), "origin");
}

TEST(Witnesses, ALiarAmongThreeCannotFreezeThePlan) {
  WitnessedFleet witnessed = Running(kThreePops);
  for (int i = 0; i < 3; ++i) {
    witnessed.now += absl::Seconds(15);
    WitnessedFleet::Report lie = witnessed.Check("fra", Failing("fra>pop iad,fra>pop ord"));
    lie.isolated = false;
    witnessed.Deliver(lie);
    witnessed.Deliver(witnessed.Check("ord", kIadDead));
    witnessed.Evaluate();
  }
  EXPECT_THAT(witnessed.plan().health().alarmed, IsEmpty());
  EXPECT_EQ(Way(witnessed, "ORD"), "origin");
}

TEST(Witnesses, ACutLapsesIfItsEdgeStopsChecking) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(3, Failing("sin>pop iad"));
  witnessed.Pass(20, kAllWell, {"sin"});
  EXPECT_EQ(Way(witnessed, "SIN"), "ORD FRA origin");
  witnessed.Pass(8, kAllWell, {"sin"});
  EXPECT_EQ(Way(witnessed, "SIN"), "IAD ORD origin");
}

TEST(Standby, IsNotUsedWhileThePopsReachAnOriginThatShutsOthersOut) {
  WitnessedFleet witnessed = Running("pop,lat,lon,asn\nIAD,39,-77,1\nFRA,50,9,1\nORD,42,-88,1\n",
                                     {{"a", "a"}, {"b", "b"}});
  witnessed.Pass(5, Failing(absl::StrCat("a>", MainSubject(kSite), ",b>", MainSubject(kSite))));
  EXPECT_FALSE(SiteIn(witnessed).on_standby);
  witnessed.Pass(2, kMainDead);
  EXPECT_TRUE(SiteIn(witnessed).on_standby);
}

TEST(Witnesses, ThoseThatShareANetworkOrAFacilityAreOneVoice) {
  for (const char* column : {"asn", "facility"}) {
    WitnessedFleet witnessed = Running(absl::StrCat(
        "pop,lat,lon,", column, "\nIAD,39,-77,1\nFRA,50,9,2\nORD,42,-88,2\nSIN,1,104,1\n"));
    witnessed.Pass(5, kIadDead);
    EXPECT_THAT(witnessed.plan().health().pops, IsEmpty()) << column;
  }
}

TEST(Witnesses, APartitionChangesOnlyTheRoutesOfThoseItCutsOff) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(3, Failing("sin>pop iad,nrt>pop iad"));
  EXPECT_EQ(Way(witnessed, "SIN"), "ORD FRA origin");
  EXPECT_EQ(Way(witnessed, "FRA"), "IAD ORD origin");
  witnessed.Pass(21, kAllWell);
  EXPECT_EQ(Way(witnessed, "SIN"), "IAD ORD origin");
}

TEST(Witnesses, OneThatLosesAllItsPeersIsUnfitAndAccusesNobody) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(4, Failing("iad>*,fra>*"));
  EXPECT_THAT(witnessed.plan().health().pops, ElementsAre(testing::Pair("fra", Outage::kIsolated),
                                                          testing::Pair("iad", Outage::kIsolated)));
  EXPECT_EQ(Way(witnessed, "FRA"), "origin");
  EXPECT_FALSE(SiteIn(witnessed).on_standby);
}

TEST(Witnesses, FreezeWhenMostOfTheFleetLooksDown) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(5, Failing("*>pop iad,*>pop ord,*>pop fra,*>" + MainSubject(kSite)));
  EXPECT_THAT(witnessed.plan().health().alarmed, ElementsAre(""));
  EXPECT_EQ(Way(witnessed, "SIN"), "IAD ORD origin");
  EXPECT_FALSE(SiteIn(witnessed).on_standby);
  witnessed.Pass(5, kIadDead);
  EXPECT_THAT(witnessed.plan().health().alarmed, IsEmpty());
  EXPECT_EQ(Way(witnessed, "SIN"), "ORD FRA origin");
}

TEST(Witnesses, AReportThatWasHeldUpIsNoEvidence) {
  WitnessedFleet witnessed = Running(kThreePops);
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

TEST(Standby, TakesOverWithItsOwnUpperTierAndNoPopIsBlamed) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(2, kMainDead);
  EXPECT_THAT(Serving(SiteIn(witnessed)), ElementsAre("192.0.2.2"));
  EXPECT_EQ(Summary(witnessed.plan(), kSite, "shop"), "probe FRA IAD");
  EXPECT_THAT(witnessed.plan().health().pops, IsEmpty());
  witnessed.Pass(100, kAllWell);
  EXPECT_TRUE(SiteIn(witnessed).on_standby);
}

TEST(Standby, FailsBackByItselfOnlyIfAsked) {
  WitnessedFleet witnessed = Running();
  witnessed.SetOrigin(SiteWithStandby(/*auto_failback=*/true));
  witnessed.Pass(2, kMainDead);
  witnessed.Pass(20, kAllWell);
  EXPECT_TRUE(SiteIn(witnessed).on_standby);
  witnessed.Pass(1, kAllWell);
  EXPECT_FALSE(SiteIn(witnessed).on_standby);
}

TEST(Standby, A503IsMaintenanceForTheGraceTime) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(5, Failing("*>" + MainSubject(kSite), CheckStatus::kMaintenance));
  EXPECT_FALSE(SiteIn(witnessed).on_standby);
  witnessed.Pass(1, Failing("*>" + MainSubject(kSite), CheckStatus::kMaintenance));
  EXPECT_TRUE(SiteIn(witnessed).on_standby);
}

TEST(Standby, IsNotUsedIfItIsDownToo) {
  WitnessedFleet witnessed = Running();
  witnessed.Pass(3, Failing(absl::StrCat("*>", MainSubject(kSite), ",*>", StandbySubject(kSite))));
  EXPECT_THAT(witnessed.Evaluate(),
              ElementsAre(testing::Field(&HealthTransition::kind,
                                         HealthTransition::Kind::kMainAndStandbyDown)));
}

TEST(Admission, TheOldAddressServesUntilTwoNetworksReachTheNew) {
  WitnessedFleet witnessed = Running();
  NamedOrigin moved = SiteIn(witnessed);
  moved.registration.members[0].name = "192.0.2.9";
  HoldNewServers(SiteIn(witnessed), witnessed.plan(), moved);
  witnessed.SetOrigin(moved);
  const std::string subject = ServerSubject("192.0.2.9:443");
  witnessed.Pass(5, [&](const std::string& witness, const std::string& checked) {
    return checked == subject && witness != "fra" ? CheckStatus::kDown : CheckStatus::kUp;
  });
  EXPECT_THAT(Serving(SiteIn(witnessed)), ElementsAre(kAddress));
  witnessed.Pass(1, kAllWell);
  EXPECT_THAT(Serving(SiteIn(witnessed)), ElementsAre("192.0.2.9"));
}

TEST(Admission, ANewPopWaitsButNotForWitnessesThatAreGone) {
  for (const bool witnesses_stay : {true, false}) {
    WitnessedFleet witnessed = Running();
    Nodes before = witnessed.plan().deployment().nodes;
    before.erase("IAD");
    Health health = witnessed.plan().health();
    HoldNewPops(before, witnessed.plan().deployment().nodes, witnessed.plan().pops(), health);
    witnessed.SetHealth(health);
    witnessed.Pass(30, kIadDead);
    EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe ORD FRA");
    witnesses_stay ? witnessed.Pass(1, kAllWell)
                   : witnessed.Pass(8, kAllWell, {"fra", "iad", "nrt", "ord", "sin"});
    EXPECT_EQ(Summary(witnessed.plan(), kAddress), "probe IAD ORD");
  }
}

TEST(CheckAssignments, AnOriginIsCheckedBySevenOfALargeFleet) {
  std::string pops = kFivePops;
  for (int i = 0; i < 40; ++i) absl::StrAppend(&pops, "P", i, ",0,", i, "\n");
  const WitnessedFleet witnessed = Running(pops, {{"home", "home"}});
  std::vector<std::string> jury;
  for (const auto& [name, witness] : witnessed.witness_set()) {
    if (std::ranges::count(witnessed.Check(name, kAllWell).results, MainSubject(kSite),
                           &CheckResult::subject) > 0)
      jury.push_back(name);
  }
  EXPECT_THAT(jury, testing::AllOf(testing::SizeIs(7), testing::Contains("home")));
}

}  // namespace

}  // namespace uptier
