#include "service/failover/health_controller.h"

#include "absl/strings/str_format.h"
#include "service/app/service.h"
#include "tests/service/failover/simulated_witnesses.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::StartsWith;

class HealthControllerTest : public WitnessedTest {
 protected:
  HealthControllerTest() {
    StartFleet();
    service.Ok("PUT /v1/pins?ip=192.0.2.7&primary=IAD&fallback=ORD");
  }

  std::string Tiers() const { return service.Tiers("192.0.2.7"); }

  void RegisterAt(const char* ip) const {
    Register(absl::StrFormat(R"({"members": [{"name": "%s"}]})", ip));
  }

  // Runs an ad hoc check. The witnesses go on with their turns while it waits.
  JsonReply Reach(string_view target) {
    service.while_sleeping = [this] { RunWitnesses(); };
    return service.Ok(absl::StrCat("POST /v1/reach?target=", target));
  }
};

TEST_F(HealthControllerTest, ADeadPopIsTakenOutAtItsSecondFailedCheck) {
  down = {kIad};
  Pass(kInterval);
  EXPECT_EQ(Tiers(), "pin IAD ORD");
  Pass(absl::Seconds(1));
  EXPECT_EQ(Tiers(), "pin ORD FRA");

  EXPECT_THAT(service.Get("/v1/explain?ip=192.0.2.7")["/text"], HasSubstr("IAD is down"));
  const std::vector<JsonReply> events = Events("pop.down");
  ASSERT_THAT(events, SizeIs(1));
  EXPECT_EQ(events[0]["/subject"], "IAD");
  EXPECT_THAT(events[0]["/evidence"], AllOf(HasSubstr("FRA and ORD"), HasSubstr("refused")));
  EXPECT_THAT(service.Get("/metrics").body,
              HasSubstr(R"(uptier_events_enforced_total{kind="pop.down"} 1)"));
}

TEST_F(HealthControllerTest, ADeadPopStaysOutThroughARestartAndReturnsAfterTheHold) {
  down = {kIad};
  Pass(kDetection);
  service.Start();
  EXPECT_EQ(Tiers(), "pin ORD FRA");
  down.clear();
  Pass(kHold);
  EXPECT_EQ(Tiers(), "pin ORD FRA");
  Pass(absl::Seconds(1));
  EXPECT_EQ(Tiers(), "pin IAD ORD");
}

TEST_F(HealthControllerTest, ACustomersHangingServersDelayNoFailover) {
  service.config.failover.admission = false;
  ASSERT_OK(service.Reload());
  for (int i = 0; i < 20; ++i)
    service.Ok(absl::StrCat("PUT /v1/zones/shop/origins/s", i, ".shop.example"), WithStandby());
  hanging = {kMainServer, kStandbyServer};
  Pass(3 * kInterval);
  ASSERT_THAT(Events("origin.stranded"), SizeIs(20)) << "the witnesses check the hanging servers";

  // The same time as in ADeadPopIsTakenOutAtItsSecondFailedCheck.
  down = {kIad};
  Pass(kInterval + absl::Seconds(1));
  EXPECT_EQ(Tiers(), "pin ORD FRA");
}

TEST_F(HealthControllerTest, ShadowModeReportsAndChangesNothing) {
  service.config.failover.pops = kShadow;
  ASSERT_OK(service.Reload());
  const uint64_t version = service.service().plan()->version();
  down = {kIad};
  Pass(2 * kDetection);
  const JsonReply report = service.Get("/v1/events");
  EXPECT_EQ(report["/totals"], R"([{"kind":"pop.down","detected":1,"enforced":0}])");
  EXPECT_THAT(report["/events/0/evidence"], HasSubstr("FRA and ORD"));
  EXPECT_EQ(service.service().plan()->version(), version);

  service.config.failover.pops = kEnforced;
  ASSERT_OK(service.Reload());
  Pass(absl::Seconds(1));
  EXPECT_EQ(Tiers(), "pin ORD FRA");
}

TEST_F(HealthControllerTest, ThePlanFreezesWhileMostPopsLookDown) {
  down = {kFra, kIad, kOrd};
  Pass(2 * kDetection);
  EXPECT_THAT(Alerts(), HasSubstr("frozen"));
  EXPECT_THAT(service.Get("/metrics").body, HasSubstr("\nuptier_alarms 1"));
  EXPECT_THAT(service.Ok("POST /v1/replan")["/warning"], HasSubstr("frozen"));
  EXPECT_EQ(Tiers(), "pin IAD ORD");
  down.clear();
  Pass(WitnessPolicy().settling_time() + kInterval);
  EXPECT_EQ(Alerts(), "");
}

TEST_F(HealthControllerTest, DrainingTheDeadPopsEndsAnAlarm) {
  down = {kIad, kOrd};
  Pass(kDetection);
  EXPECT_THAT(Alerts(), HasSubstr("frozen"));
  service.Ok("PUT /v1/drains/IAD");
  service.Ok("PUT /v1/drains/ORD");
  Pass(WitnessPolicy().settling_time() + kDetection);
  EXPECT_EQ(Alerts(), "");
  EXPECT_THAT(Tiers(), StartsWith("spread"));
}

TEST_F(HealthControllerTest, ANewPopWaitsUntilItIsReached) {
  down = {kSin};
  service.Ok("PUT /v1/pins?ip=192.0.2.7&primary=SIN&fallback=IAD");
  Enrol("SIN", kSin);
  Pass(kDetection);
  const JsonReply reach = Reach("SIN");
  EXPECT_EQ(reach["/networks_up"], "0");
  EXPECT_EQ(reach["/networks_down"], "3");
  EXPECT_THAT(Tiers(), StartsWith("pin IAD"));
  down.clear();
  Pass(kDetection);
  EXPECT_EQ(Tiers(), "pin SIN IAD");
}

TEST_F(HealthControllerTest, ANewAddressWaitsWhileTheOldOneServes) {
  RegisterAt("192.0.2.1");
  EXPECT_THAT(service.Get(absl::StrCat("/v1/explain?ip=", kSite))["/text"],
              ContainsRegex("until\\s+witnesses"));
  Pass(kInterval);
  EXPECT_EQ(Serving(), "192.0.2.1");

  down = {"192.0.2.2"};
  RegisterAt("192.0.2.2");
  Pass(kDetection);
  EXPECT_THAT(Reach("192.0.2.2").Each("/witnesses", "/detail"), testing::Contains("refused"));
  EXPECT_EQ(Serving(), "192.0.2.1");
  EXPECT_THAT(Health().Each("/waiting"), ElementsAre(kSite));
  down.clear();
  Pass(kDetection);
  EXPECT_EQ(Serving(), "192.0.2.2");
}

TEST_F(HealthControllerTest, TheOperatorCanAdmitAnAddress) {
  down = {"192.0.2.1"};
  RegisterAt("192.0.2.1");
  Pass(kDetection);
  EXPECT_EQ(Serving(), "");
  service.Ok(absl::StrCat("POST /v1/admissions/", kSite));
  EXPECT_EQ(Serving(), "192.0.2.1");
}

TEST_F(HealthControllerTest, AnAdHocCheckCountsALoneWitness) {
  StartWitness(Role::kWitness, "home");
  Pass(kInterval);
  EXPECT_EQ(Reach("FRA")["/networks_up"], "4");
}

TEST_F(HealthControllerTest, AnAdHocCheckWaitsTwoIntervalsForASilentWitness) {
  StopWitnesses();
  const absl::Time start = clock.Now();
  EXPECT_THAT(Reach("FRA").Each("/witnesses", "/sight"), AllOf(SizeIs(4), testing::Each("silent")));
  EXPECT_EQ(absl::Floor(clock.Now() - start, absl::Seconds(1)), 2 * kInterval);
}

TEST_F(HealthControllerTest, ResultsThatAreTooOldOrNotAssignedAreDropped) {
  const api::AgentParts& parts = service.parts();
  const auto looks_down = [&](const std::string& subject, absl::Duration age) {
    for (const char* pop : {"fra", "ord"}) {
      parts.health_controller.RecordResults({pop, pop}, {{subject, CheckStatus::kDown}},
                                            std::nullopt, clock.Now() - age);
    }
    return parts.health_controller.LooksDown(subject);
  };
  clock.Advance(absl::Minutes(2));
  EXPECT_FALSE(looks_down(PopSubject("iad"), absl::Minutes(1)));
  EXPECT_FALSE(looks_down(PopSubject("sin"), absl::ZeroDuration()));
  EXPECT_TRUE(looks_down(PopSubject("iad"), absl::ZeroDuration()));
}

TEST_F(HealthControllerTest, AnUndrainIsUndoneOnlyByLaterChecks) {
  down = {kIad};
  Pass(kDetection);
  ASSERT_EQ(Tiers(), "pin ORD FRA");
  service.Ok("DELETE /v1/drains/IAD");
  Pass(kInterval);
  EXPECT_EQ(Tiers(), "pin IAD ORD");
  Pass(kDetection);
  EXPECT_EQ(Tiers(), "pin ORD FRA");
}

using NewFleetTest = WitnessedTest;

TEST_F(NewFleetTest, PopsThatHaveNeverListenedAreNotYetInUseAndRaiseNothing) {
  down = {kFra, kIad, kOrd};
  StartFleet();
  service.Ok("PUT /v1/pins?ip=192.0.2.7&primary=IAD&fallback=ORD");
  Pass(2 * WitnessPolicy().settling_time());
  EXPECT_THAT(Health().Each("/outages", "/state"), ElementsAre("unproven", "unproven", "unproven"));
  service.Start();
  for (const char* pop : {kOrd, kFra, kIad}) {
    EXPECT_THAT(service.Tiers("192.0.2.7"), testing::Not(HasSubstr("IAD")));
    down.erase(pop);
    Pass(2 * kDetection);
  }
  EXPECT_EQ(service.Tiers("192.0.2.7"), "pin IAD ORD");
  EXPECT_THAT(service.Get("/v1/events?all=true").Each("/events", "/kind"),
              testing::Each(testing::AnyOf("pop.waiting", "pop.admitted")));

  down = {kIad};
  Pass(kDetection);
  EXPECT_THAT(Events("pop.down"), SizeIs(1));
}

TEST_F(NewFleetTest, LoneWitnessesThatAreKeptOutTakeNoUncheckedPopOutOfUse) {
  service.config.failover.witnesses.push_back({.name = "office", .facility = "office"});
  ASSERT_OK(service.Reload());
  Enrol("IAD", kIad);
  Enrol("ORD", kOrd);
  down = {kIad, kOrd};
  for (const char* name : {"home", "office"}) StartWitness(Role::kWitness, name);
  Pass(2 * WitnessPolicy().settling_time());
  EXPECT_EQ(service.Tiers(kMainServer), "range IAD ORD");
}

TEST_F(NewFleetTest, OneOfTwoPopsIsUsedAsSoonAsItListens) {
  for (const auto& [pop, ip] : {std::pair{"IAD", kIad}, {"ORD", kOrd}}) {
    Enrol(pop, ip);
    StartWitness(Role::kPop, pop);
  }
  down = {kIad};
  const auto route = [&] {
    return service.Get("/v1/upstream?ip=198.18.0.10&pop=ORD").Each("/route");
  };
  Pass(2 * kDetection);
  EXPECT_THAT(route(), ElementsAre("origin"));
  down.clear();
  Pass(kInterval + absl::Seconds(1));
  EXPECT_THAT(route(), ElementsAre("IAD", "origin"));
  EXPECT_THAT(service.Get("/v1/events?all=true").Each("/events"), testing::IsEmpty());
}

}  // namespace
}  // namespace uptier
