#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/health/admission.h"
#include "engine/plan/route.h"
#include "tests/support/courtroom.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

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
Courtroom::Eyes Failing(const std::string& faults, Sight sight = Sight::kDown) {
  const std::set<std::string> broken = absl::StrSplit(faults, ',');
  return [=](const std::string& witness, const std::string& subject) {
    return broken.contains(witness + ">" + subject) || broken.contains("*>" + subject) ||
                   broken.contains(witness + ">*")
               ? sight
               : Sight::kUp;
  };
}

const Courtroom::Eyes kAllWell = Failing("");
const Courtroom::Eyes kIadDead = Failing("*>pop iad");
const Courtroom::Eyes kMainDead = Failing("*>" + MainSubject(kSite));

NamedOrigin SiteWithStandby(bool auto_failback = false) {
  return {Normalize({.zone = Zone::Parse("shop").value(),
                     .hostname = kSite,
                     .members = {{kAddress}, {.name = "192.0.2.2", .post = kStandbyPost}},
                     .auto_failback = auto_failback},
                    Catalogue())
              .value()};
}

Courtroom Running(const std::string& pops = kFivePops, const std::vector<Witness>& outside = {}) {
  Scenario scenario = {.pops = pops};
  scenario.Probe(kAddress, "IAD=1 ORD=20 FRA=90").Probe("192.0.2.2", "IAD=90 ORD=105 FRA=1");
  Courtroom court(scenario.Build(), outside);
  court.SetOrigin(SiteWithStandby());
  court.Pass(2, kAllWell);
  return court;
}

std::string Way(const Courtroom& court, string_view edge) {
  const Plan& plan = court.plan();
  const PopId id = plan.pops().Find(edge);
  return absl::StrJoin(
      HopNames(RouteFrom(id, plan.DecideAt(id, {Ip(kAddress)}).tiers, plan.survey()), plan.pops()),
      " ");
}

const NamedOrigin& SiteIn(const Courtroom& court) {
  return *court.plan().directives().origins.Find({.hostname = kSite});
}

std::vector<std::string> Serving(const NamedOrigin& origin) {
  std::vector<std::string> addresses;
  for (const Server& server : origin.ServersFor("")) addresses.push_back(server.address.ToString());
  return addresses;
}

TEST(Witnesses, PromoteTheFallbackOnTheSecondCheckAndFailBackAfterTheHold) {
  Courtroom court = Running();
  court.Pass(1, kIadDead, {"iad"});
  EXPECT_EQ(Summary(court.plan(), kAddress), "probe IAD ORD");
  court.Pass(1, kIadDead, {"iad"});
  EXPECT_EQ(Summary(court.plan(), kAddress), "probe ORD FRA");
  court.Pass(19, kAllWell);
  court.Pass(1, kIadDead);
  court.Pass(20, kAllWell);
  EXPECT_EQ(Summary(court.plan(), kAddress), "probe ORD FRA");
  court.Pass(1, kAllWell);
  EXPECT_EQ(Summary(court.plan(), kAddress), "probe IAD ORD");
}

TEST(Witnesses, PromoteTheFallbackAheadOfTheDeadPopsNeighbour) {
  Scenario scenario;
  scenario.Probe(kAddress, "IAD=1 IAD2=2 ORD=20");
  Courtroom court(scenario.Build(), {});
  court.Pass(2, kIadDead);
  EXPECT_EQ(Summary(court.plan(), kAddress), "probe ORD IAD2");
}

TEST(Witnesses, IgnoreAPopThatFailsEveryOtherCheck) {
  Courtroom court = Running();
  const uint64_t version = court.plan().version();
  for (int i = 0; i < 20; ++i) court.Pass(1, i % 2 == 0 ? kIadDead : kAllWell);
  EXPECT_EQ(court.plan().version(), version);
}

TEST(Witnesses, OneCannotCauseAFailoverEvenIfAllOthersAreSilent) {
  Courtroom court = Running(kFivePops, {{"home", "home"}});
  court.Pass(10, Failing("home>pop iad,home>" + MainSubject(kSite)),
             {"fra", "iad", "nrt", "ord", "sin"});
  EXPECT_EQ(Way(court, "SIN"), "IAD ORD origin");
  EXPECT_FALSE(SiteIn(court).on_standby);
}

TEST(Witnesses, OneCannotBlockAFailover) {
  Courtroom court = Running(kThreePops, {{"home", "home"}});
  court.Pass(2, Failing("fra>pop iad,ord>pop iad"), {"iad"});
  EXPECT_EQ(Summary(court.plan(), kAddress), "probe ORD FRA");
}

TEST(Witnesses, ThreePopsAreEnoughAndALiarAmongThemMisleadsOnlyItself) {
  Courtroom court = Running(kThreePops);
  court.Pass(3, Failing("fra>pop iad"), {"iad"});
  EXPECT_EQ(Way(court, "FRA"), "ORD origin");
  EXPECT_EQ(Way(court, "ORD"), "IAD origin");
  court.Pass(2, kIadDead, {"iad"});
  EXPECT_EQ(Way(court, "ORD"), "origin");
}

TEST(Witnesses, ALiarAmongThreeCannotFreezeThePlan) {
  Courtroom court = Running(kThreePops);
  for (int i = 0; i < 3; ++i) {
    court.now += absl::Seconds(15);
    Courtroom::Report lie = court.Check("fra", Failing("fra>pop iad,fra>pop ord"));
    lie.unfit = false;
    court.Deliver(lie);
    court.Deliver(court.Check("ord", kIadDead));
    court.Review();
  }
  EXPECT_THAT(court.plan().health().alarmed, IsEmpty());
  EXPECT_EQ(Way(court, "ORD"), "origin");
}

TEST(Witnesses, ACutLapsesIfItsEdgeStopsChecking) {
  Courtroom court = Running();
  court.Pass(3, Failing("sin>pop iad"));
  court.Pass(20, kAllWell, {"sin"});
  EXPECT_EQ(Way(court, "SIN"), "ORD FRA origin");
  court.Pass(8, kAllWell, {"sin"});
  EXPECT_EQ(Way(court, "SIN"), "IAD ORD origin");
}

TEST(Standby, IsNotUsedWhileThePopsReachAnOriginThatShutsOthersOut) {
  Courtroom court = Running("pop,lat,lon,asn\nIAD,39,-77,1\nFRA,50,9,1\nORD,42,-88,1\n",
                            {{"a", "a"}, {"b", "b"}});
  court.Pass(5, Failing(absl::StrCat("a>", MainSubject(kSite), ",b>", MainSubject(kSite))));
  EXPECT_FALSE(SiteIn(court).on_standby);
  court.Pass(2, kMainDead);
  EXPECT_TRUE(SiteIn(court).on_standby);
}

TEST(Witnesses, ThoseThatShareANetworkOrAFacilityAreOneVoice) {
  for (const char* column : {"asn", "facility"}) {
    Courtroom court = Running(absl::StrCat(
        "pop,lat,lon,", column, "\nIAD,39,-77,1\nFRA,50,9,2\nORD,42,-88,2\nSIN,1,104,1\n"));
    court.Pass(5, kIadDead);
    EXPECT_THAT(court.plan().health().pops, IsEmpty()) << column;
  }
}

TEST(Witnesses, APartitionChangesOnlyTheRoutesOfThoseItCutsOff) {
  Courtroom court = Running();
  court.Pass(3, Failing("sin>pop iad,nrt>pop iad"));
  EXPECT_EQ(Way(court, "SIN"), "ORD FRA origin");
  EXPECT_EQ(Way(court, "FRA"), "IAD ORD origin");
  court.Pass(21, kAllWell);
  EXPECT_EQ(Way(court, "SIN"), "IAD ORD origin");
}

TEST(Witnesses, OneThatLosesAllItsPeersIsUnfitAndAccusesNobody) {
  Courtroom court = Running();
  court.Pass(4, Failing("iad>*,fra>*"));
  EXPECT_THAT(court.plan().health().pops, ElementsAre(testing::Pair("fra", Outage::kUnfit),
                                                      testing::Pair("iad", Outage::kUnfit)));
  EXPECT_EQ(Way(court, "FRA"), "origin");
  EXPECT_FALSE(SiteIn(court).on_standby);
}

TEST(Witnesses, FreezeWhenMostOfTheFleetLooksDown) {
  Courtroom court = Running();
  court.Pass(5, Failing("*>pop iad,*>pop ord,*>pop fra,*>" + MainSubject(kSite)));
  EXPECT_THAT(court.plan().health().alarmed, ElementsAre(""));
  EXPECT_EQ(Way(court, "SIN"), "IAD ORD origin");
  EXPECT_FALSE(SiteIn(court).on_standby);
  court.Pass(5, kIadDead);
  EXPECT_THAT(court.plan().health().alarmed, IsEmpty());
  EXPECT_EQ(Way(court, "SIN"), "ORD FRA origin");
}

TEST(Witnesses, AReportThatWasHeldUpIsNoEvidence) {
  Courtroom court = Running(kThreePops);
  std::vector<Courtroom::Report> held;
  for (int i = 0; i < 2; ++i) {
    court.now += absl::Seconds(15);
    for (const char* witness : {"fra", "ord"}) held.push_back(court.Check(witness, kIadDead));
  }
  court.now += absl::Minutes(1);
  for (const Courtroom::Report& report : held) court.Deliver(report);
  court.Review();
  EXPECT_THAT(court.plan().health().pops, IsEmpty());
}

TEST(Standby, TakesOverWithItsOwnUpperTierAndNoPopIsBlamed) {
  Courtroom court = Running();
  court.Pass(2, kMainDead);
  EXPECT_THAT(Serving(SiteIn(court)), ElementsAre("192.0.2.2"));
  EXPECT_EQ(Summary(court.plan(), kSite, "shop"), "probe FRA IAD");
  EXPECT_THAT(court.plan().health().pops, IsEmpty());
  court.Pass(100, kAllWell);
  EXPECT_TRUE(SiteIn(court).on_standby);
}

TEST(Standby, FailsBackByItselfOnlyIfAsked) {
  Courtroom court = Running();
  court.SetOrigin(SiteWithStandby(/*auto_failback=*/true));
  court.Pass(2, kMainDead);
  court.Pass(20, kAllWell);
  EXPECT_TRUE(SiteIn(court).on_standby);
  court.Pass(1, kAllWell);
  EXPECT_FALSE(SiteIn(court).on_standby);
}

TEST(Standby, A503IsMaintenanceForTheGraceTime) {
  Courtroom court = Running();
  court.Pass(5, Failing("*>" + MainSubject(kSite), Sight::kMaintenance));
  EXPECT_FALSE(SiteIn(court).on_standby);
  court.Pass(1, Failing("*>" + MainSubject(kSite), Sight::kMaintenance));
  EXPECT_TRUE(SiteIn(court).on_standby);
}

TEST(Standby, IsNotUsedIfItIsDownToo) {
  Courtroom court = Running();
  court.Pass(3, Failing(absl::StrCat("*>", MainSubject(kSite), ",*>", StandbySubject(kSite))));
  EXPECT_THAT(court.Review(), ElementsAre(testing::Field(&Ruling::kind, Ruling::Kind::kStranded)));
}

TEST(Admission, TheOldAddressServesUntilTwoNetworksReachTheNew) {
  Courtroom court = Running();
  NamedOrigin moved = SiteIn(court);
  moved.registration.members[0].name = "192.0.2.9";
  HoldNewServers(SiteIn(court), court.plan(), moved);
  court.SetOrigin(moved);
  const std::string subject = ServerSubject("192.0.2.9:443");
  court.Pass(5, [&](const std::string& witness, const std::string& checked) {
    return checked == subject && witness != "fra" ? Sight::kDown : Sight::kUp;
  });
  EXPECT_THAT(Serving(SiteIn(court)), ElementsAre(kAddress));
  court.Pass(1, kAllWell);
  EXPECT_THAT(Serving(SiteIn(court)), ElementsAre("192.0.2.9"));
}

TEST(Admission, ANewPopWaitsButNotForWitnessesThatAreGone) {
  for (const bool witnesses_stay : {true, false}) {
    Courtroom court = Running();
    Nodes before = court.plan().deployment().nodes;
    before.erase("IAD");
    Health health = court.plan().health();
    HoldNewPops(before, court.plan().deployment().nodes, court.plan().pops(), health);
    court.SetHealth(health);
    court.Pass(30, kIadDead);
    EXPECT_EQ(Summary(court.plan(), kAddress), "probe ORD FRA");
    witnesses_stay ? court.Pass(1, kAllWell)
                   : court.Pass(8, kAllWell, {"fra", "iad", "nrt", "ord", "sin"});
    EXPECT_EQ(Summary(court.plan(), kAddress), "probe IAD ORD");
  }
}

TEST(Docket, AnOriginIsCheckedBySevenOfALargeFleet) {
  std::string pops = kFivePops;
  for (int i = 0; i < 40; ++i) absl::StrAppend(&pops, "P", i, ",0,", i, "\n");
  const Courtroom court = Running(pops, {{"home", "home"}});
  std::vector<std::string> jury;
  for (const auto& [name, witness] : court.roll()) {
    if (std::ranges::count(court.Check(name, kAllWell).findings, MainSubject(kSite),
                           &Finding::subject) > 0)
      jury.push_back(name);
  }
  EXPECT_THAT(jury, testing::AllOf(testing::SizeIs(7), testing::Contains("home")));
}

}  // namespace

}  // namespace uptier
