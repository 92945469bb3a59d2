#include "doctor/fleet.h"

#include "absl/strings/str_replace.h"
#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

class FleetTest : public DoctorTest {
 protected:
  FleetTest() {
    const std::string reported = absl::StrCat(
        "applied_version: 7 reported { seconds: ", absl::ToUnixSeconds(clock.Now()), " }");
    answers = {
        {"GetStatusRequest", "plan_version: 7 probe_ages { newest_seconds: 1000 }"},
        {"GetHealthRequest", ""},
        {"GetDutyRequest", DutyAt(absl::ZeroDuration())},
        {"GetAssignmentRequest", "round_ms: 900000"},
        {"GetTrafficRequest",
         "pops { pop: 'FRA' figures { edge_misses: 1000 skipped { key: 'pass' value: 50 } } }"},
        {"ListNodesRequest",
         absl::StrCat("nodes { node: 'fra-1' pop: 'FRA' state: 'active' ", reported, " } nodes { ",
                      reported, " node: 'sin-1' pop: 'SIN' note: '' }")},
        {"ListRegistrationsRequest",
         "total_count: 1 results { registration { hostname: 'shop.example' scheme: 'https' } "
         "addresses: '192.0.2.1' origin { basis: 'probe' primary: 'SIN' } }"},
        {"ExplainRequest", "standings { typical_ms: 1 } standings { typical_ms: 2 }"},
        {"ReachRequest FRA", Witness("SIN", "up") + Witness("home", "down")},
        {"ReachRequest SIN", Witness("FRA", "up")},
        {"ReachRequest shop.example", Witness("FRA", "up") + Witness("SIN", "up")}};
  }

  static std::string Witness(string_view name, string_view sight, string_view detail = "") {
    return absl::StrCat("witnesses { witness: '", name, "' sight: '", sight, "' detail: '", detail,
                        "' } ");
  }

  // Runs the checks with one of the service's answers edited, or replaced if `from` is empty.
  std::vector<std::string> With(const std::string& request, string_view from,
                                const std::string& to) {
    std::string& answer = answers.at(request);
    const std::string usual =
        std::exchange(answer, from.empty() ? to : absl::StrReplaceAll(answer, {{from, to}}));
    std::vector<std::string> problems = Problems(CheckFleet(context));
    answer = usual;
    return problems;
  }
};

TEST_F(FleetTest, ASoundFleetPassesEveryCheckWithNoVisit) {
  const Findings findings = CheckFleet(context);
  EXPECT_THAT(Problems(findings), IsEmpty());
  EXPECT_EQ(findings.CountOf(Severity::kOk), 10);
  EXPECT_TRUE(visits.empty());
}

TEST_F(FleetTest, TheServicesOwnTroublesAreFaults) {
  EXPECT_THAT(With("GetStatusRequest", "", "round_error: 'full'"), Only("fault", "failed: full"));
  EXPECT_THAT(With("GetHealthRequest", "", "alerts: 'look'"), Only("fault", "look"));
  answers.clear();
  EXPECT_THAT(Problems(CheckFleet(context)), Only("fault", "Start the service"));
}

TEST_F(FleetTest, EachOfAnAgentsNotesIsAFinding) {
  EXPECT_THAT(With("ListNodesRequest", "note: ''",
                   "note: 'bypassed; tiers.certificate has expired; the clock is 1 h behind; names "
                   "that are not registered get 502'"),
              ElementsAre(StartsWith("fault sin-1: the clock"), StartsWith("fault sin-1: tiers."),
                          StartsWith("fault sin-1: names"), StartsWith("warning sin-1: bypassed")));
  EXPECT_THAT(
      With("ListNodesRequest", "note: ''", "note: 'bypassed; rolled back: `a` failed: b; c'"),
      ElementsAre(HasSubstr("failed: b; c =>"), HasSubstr("bypassed =>")));
}

TEST_F(FleetTest, AnAgentMustReportUnlessItIsDrained) {
  const auto with_node = [&](const std::string& fields) {
    return With("ListNodesRequest", "note: ''", "} nodes { node: 'sin-2' pop: 'SIN' " + fields);
  };
  const int64_t now = absl::ToUnixSeconds(clock.Now());
  EXPECT_THAT(with_node(""), Only("fault sin-2", "has not reported"));
  EXPECT_THAT(with_node("state: 'drained'"), Only("warning sin-2", "has not reported"));
  EXPECT_THAT(with_node("state: 'orphaned'"), Only("fault sin-2", "inventory"));
  EXPECT_THAT(with_node(absl::StrCat("reported { seconds: ", now - 120, " }")),
              Only("fault sin-2", "silent for 2 min"));
  EXPECT_THAT(with_node(absl::StrCat("reported { seconds: ", now, " }")),
              Only("fault sin-2", "applied no plan"));
}

TEST_F(FleetTest, ThisMachinesClockSilencesNoAgent) {
  clock.Advance(absl::Minutes(3));
  EXPECT_THAT(Problems(CheckFleet(context)), Only("fault this machine", "3 min ahead"));
}

TEST_F(FleetTest, ABlockedTierPortIsFoundUnlessThePopIsDrained) {
  EXPECT_THAT(With("GetHealthRequest", "", "outages { pop: 'SIN' state: 'cut' edge: 'FRA' }"),
              Only("fault SIN", "cut from FRA"));
  EXPECT_THAT(With("ReachRequest SIN", "up", "silent"), Only("warning SIN", "not checked"));
  answers["ReachRequest SIN"] = Witness("FRA", "down", "timed out");
  EXPECT_THAT(Problems(CheckFleet(context)),
              Only("fault SIN", "FRA cannot reach its tier port (timed out)"));
  answers["GetHealthRequest"] = "outages { pop: 'SIN' state: 'down' }";
  EXPECT_THAT(With("GetStatusRequest", "", "drained: 'SIN'"), Only("warning SIN", "undrain"));
}

TEST_F(FleetTest, AnOriginsRemedyFollowsTheWitnessesReason) {
  const auto failing = [&](const char* pop, const char* reason, const char* sight = "down") {
    return With("ReachRequest shop.example", Witness(pop, "up"), Witness(pop, sight, reason));
  };
  EXPECT_THAT(failing("SIN", "timed out"), Only("fault shop.example", "firewall"));
  EXPECT_THAT(failing("FRA", "timed out"), Only("warning shop.example", "firewall"));
  EXPECT_THAT(failing("SIN", "Connection refused"), Only("fault", "correct its port"));
  EXPECT_THAT(failing("SIN", "SSL connect error"), Only("fault", "`--scheme http`"));
  EXPECT_THAT(failing("SIN", "SSL peer certificate was not OK"), Only("fault", "--sni"));
  EXPECT_THAT(failing("SIN", "status 500"), Only("warning", "origin's log"));
  EXPECT_THAT(failing("SIN", "status 400", "up"), IsEmpty());
  absl::StrReplaceAll({{"https", "http"}}, &answers["ListRegistrationsRequest"]);
  EXPECT_THAT(failing("SIN", "status 400", "up"), Only("warning", "`--scheme https`"));
}

TEST_F(FleetTest, OriginsThatAreNotServedOrNotTieredAreFound) {
  const std::string list = "ListRegistrationsRequest";
  EXPECT_THAT(With(list, "probe", "direct"), Only("warning shop.example", "tiered caching off"));
  EXPECT_THAT(With(list, "probe", "parent"), Only("warning shop.example", "cutover enable"));
  EXPECT_THAT(With(list, "SIN", ""), Only("warning shop.example", "no PoP can be"));
  EXPECT_THAT(With(list, "addresses: '192.0.2.1'", ""), Only("fault", "no address in use"));
  EXPECT_THAT(With(list, "", ""), Only("warning", "no origin is registered"));
  EXPECT_THAT(With("GetTrafficRequest", "50", "500"), Only("warning FRA", "500 misses"));
  answers["GetHealthRequest"] = "waiting: 'shop.example'";
  EXPECT_THAT(With(list, "addresses: '192.0.2.1'", ""), Only("fault", "uptier admit"));
}

TEST_F(FleetTest, ProbesMustGoOnAndBeHeeded) {
  EXPECT_THAT(With("ExplainRequest", "", ""), Only("warning shop.example", "too few probes"));
  EXPECT_THAT(With("GetStatusRequest", "1000", "3600"), Only("warning", "probe is 60 min old"));
  EXPECT_THAT(With("GetStatusRequest", "", "frozen: true"), Only("warning", "frozen"));
  EXPECT_THAT(With("GetHealthRequest", "", "selection_mode: 'shadow'"), Only("warning", "shadow"));
}

TEST_F(FleetTest, WhatIsLeftOutIsSaid) {
  context.limit = 1;
  EXPECT_THAT(With("ListRegistrationsRequest", "total_count: 1", "total_count: 3"),
              ElementsAre(HasSubstr("1 more PoP"), HasSubstr("2 more origins")));
  context.limit = 2;
  context.hostnames = {"typo.example"};
  EXPECT_THAT(Problems(CheckFleet(context)), Only("fault typo.example", "not registered"));
}

}  // namespace
}  // namespace uptier::doctor
