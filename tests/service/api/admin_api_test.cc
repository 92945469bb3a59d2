#include "service/api/admin_api.h"

#include "base/os/log.h"
#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using AdminApi = ExampleServiceTest;

TEST_F(AdminApi, PinsAndDrainsAreKeptAuditedAndExplained) {
  service.Ok("PUT /v1/pins?ip=192.0.2.7&primary=gru&fallback=nrt");
  service.Ok("PUT /v1/pins?region=aws:ap-southeast-1&primary=SYD");
  service.Ok("PUT /v1/drains/GRU");
  service.Start();
  EXPECT_EQ(Tiers("192.0.2.7"), "pin NRT LHR");
  EXPECT_EQ(Tiers(kAnycast, "shop"), "hint SYD SIN");
  EXPECT_THAT(Explanation("192.0.2.7"), HasSubstr("pinned"));
  const JsonReply status = service.Get("/v1/status");
  EXPECT_THAT(status.Each("/drained"), ElementsAre("GRU"));
  EXPECT_THAT(status.Each("/pins", "/primary"), ElementsAre("SYD", "GRU"));

  service.Ok("DELETE /v1/drains/gru");
  service.Ok("DELETE /v1/pins?ip=192.0.2.7");
  EXPECT_EQ(Tiers("192.0.2.7"), "probe LHR FRA");
  const JsonReply moves = service.Get("/v1/moves?ip=192.0.2.7");
  EXPECT_EQ(moves["/moves/0/from"], "GRU, then NRT");
  EXPECT_EQ(moves["/moves/0/to"], "LHR, then FRA");
  EXPECT_THAT(moves["/moves/0/reason"], StartsWith("unpin 192.0.2.7; by probe"));
  const JsonReply audit = service.Get("/v1/audit?limit=2");
  EXPECT_THAT(audit.Each("/entries", "/action"), ElementsAre("unpin", "undrain"));
  EXPECT_THAT(audit.Each("/entries", "/detail"), ElementsAre("192.0.2.7", "gru"));
  EXPECT_THAT(audit.Each("/entries", "/actor"), Each("admin"));
}

TEST_F(AdminApi, ABadRequestChangesNothing) {
  const uint64_t version = Version();
  for (const auto& [request, status, words] : {
           std::tuple("PUT /v1/pins?ip=::7&primary=IAD&fallback=IAD2", 400, "another facility"),
           {"PUT /v1/pins?ip=::7&primary=JNB", 400, "tier 3"},
           {"PUT /v1/pins?ip=::7", 400, "primary is required"},
           {"PUT /v1/pins?region=aws:us-est-1&primary=IAD", 400, "did you mean"},
           {"PUT /v1/pins?region=aws&primary=IAD", 400, "vendor:region"},
           {"PUT /v1/pins?region=aws:us-east-1&zone=shop&primary=IAD", 400, "no ip or zone"},
           {"DELETE /v1/pins?ip=::7", 404, "not pinned"},
           {"PUT /v1/drains/XXX", 404, "XXX"},
           {"DELETE /v1/drains/XXX", 404, "XXX"},
           {"POST /v1/rollback?version=999", 404, "not kept"},
           {"POST /v1/feeds/aws/refresh", 404, "no feed"},
           {"POST /v1/tokens?role=pop&subject=XXX", 404, "XXX"},
       }) {
    EXPECT_REFUSED(service.Http(request), status, words);
  }
  EXPECT_EQ(Version(), version);
}

TEST_F(AdminApi, ADrainWarnsOnceNoFallbackIsLeft) {
  for (const std::string pop : {"FRA", "GRU", "IAD", "LHR", "NRT", "ORD"})
    EXPECT_EQ(service.Ok("PUT /v1/drains/" + pop)["/warning"], "") << pop;
  EXPECT_THAT(service.Ok("PUT /v1/drains/SIN")["/warning"], HasSubstr("no fallback"));
}

TEST_F(AdminApi, ARollbackRestoresProbesAndPinsButKeepsHints) {
  const uint64_t good = Version();
  service.Ok("POST /v1/probes",
             R"({"samples": [{"pop": "LHR", "target": "192.0.2.7", "rtt_ms": 400}]})");
  service.Ok("POST /v1/replan");
  service.Ok("PUT /v1/pins?ip=198.18.32.10&primary=GRU");
  SetHint("blog", "::7", "ap-southeast-1");
  EXPECT_THAT(Tiers("192.0.2.7"), StartsWith("probe FRA"));
  EXPECT_THAT(service.Get("/v1/versions").Each("/versions", "/cause"), Contains("round of probes"));

  service.Ok(absl::StrCat("POST /v1/rollback?version=", good));
  EXPECT_THAT(service.Ok("POST /v1/replan")["/warning"], HasSubstr("frozen"));
  EXPECT_EQ(Version(), good + 4);
  EXPECT_EQ(Tiers("192.0.2.7"), "probe LHR FRA");
  EXPECT_EQ(Tiers("198.18.32.10"), "range LHR FRA");
  EXPECT_EQ(Tiers("::7", "blog"), "hint SIN HKG");

  service.Ok("DELETE /v1/freeze");
  EXPECT_THAT(Tiers("192.0.2.7"), StartsWith("probe FRA"));
  EXPECT_EQ(service.Get("/v1/status")["/frozen"], "false");
  service.Ok("PUT /v1/freeze");
  EXPECT_EQ(service.Get("/v1/status")["/frozen"], "true");
}

TEST_F(AdminApi, AHintToANewerRegionOutlastsARollback) {
  const uint64_t before = Version();
  service.config.files.regions = {
      service.Write("regions.csv", "vendor,region,lat,lon\naws,aa-new-1,35.7,139.7\n")};
  ASSERT_OK(service.Reload());
  SetHint("blog", "::7", "aa-new-1");
  service.Ok(absl::StrCat("POST /v1/rollback?version=", before));
  EXPECT_EQ(Tiers("::7", "blog"), "hint NRT SIN");
  EXPECT_EQ(Tiers("198.18.32.10"), "range LHR FRA");
}

TEST_F(AdminApi, HistoryIsPagedFromTheNewest) {
  for (const std::string pop : {"FRA", "GRU", "IAD"}) service.Ok("PUT /v1/drains/" + pop);
  const JsonReply page = service.Get(absl::StrCat("/v1/versions?limit=2&before=", Version()));
  EXPECT_THAT(page.Each("/versions", "/cause"), ElementsAre("drain GRU", "drain FRA"));
}

TEST_F(AdminApi, AZoneSeesOneOriginsMovesWithoutTheOperatorsCauses) {
  const std::string token = service.NewToken("zone", "blog");
  service.Ok("POST /v1/nodes?pop=FRA&ip=192.0.2.99&node=secret-name");
  const JsonReply reply = service.Ok("GET /v1/moves?zone=blog&ip=203.0.113.10&limit=1", "", token);
  EXPECT_THAT(reply.Each("/moves", "/zone"), ElementsAre(""));
  EXPECT_EQ(reply["/moves/0/reason"], "a change in the fleet; by spread");
  for (const std::string query : {"zone=shop&ip=203.0.113.10", "zone=blog"})
    EXPECT_EQ(service.Http("GET /v1/moves?" + query, "", token).status, 403) << query;
}

TEST_F(AdminApi, ATokenIsListedWithoutItsSecretAndRevokedAtOnce) {
  const JsonReply made = service.Ok("POST /v1/tokens?role=operator&label=deploys");
  service.Ok("DELETE /v1/tokens/" + made["/id"], "", made["/secret"]);
  EXPECT_REFUSED(service.Http("GET /v1/status", "", made["/secret"]), 401, "revoked");
  EXPECT_THAT(service.Get("/v1/audit")["/entries/0/actor"], HasSubstr("(deploys)"));
  const JsonReply listed = service.Get("/v1/tokens");
  EXPECT_THAT(listed.Each("/tokens", "/revoked"), ElementsAre("true"));
  EXPECT_THAT(listed.body, Not(HasSubstr(made["/secret"])));
}

TEST_F(AdminApi, TheStatusGivesTheAgeOfProbes) {
  service.config.files.probes.clear();
  ASSERT_OK(service.Reload());
  EXPECT_EQ(service.Get("/v1/status")["/probe_ages"], "<absent>");
  service.Ok("POST /v1/probes", R"({"samples": [
      {"pop": "FRA", "target": "192.0.2.7", "rtt_ms": 5, "time": "2025-12-31T22:00:00Z"}]})");
  service.Ok("POST /v1/replan");
  EXPECT_EQ(service.Get("/v1/status")["/probe_ages/median_seconds"], "7200");
  clock.Advance(absl::Minutes(1));
  EXPECT_EQ(service.Get("/v1/status")["/probe_ages/newest_seconds"], "7260");
}

TEST_F(AdminApi, ProbesAgeUnderAFreezeAndAfterTheyHaveExpired) {
  EXPECT_EQ(service.Get("/v1/status")["/probe_ages/recorded"], "true");
  service.Ok("POST /v1/probes", R"({"samples": [{"pop": "FRA", "target": "::7", "rtt_ms": 5}]})");
  service.Ok("POST /v1/replan");
  service.Ok("PUT /v1/freeze");
  clock.Advance(absl::Hours(48));
  service.Ok("POST /v1/replan");
  service.Start();
  const JsonReply status = service.Get("/v1/status");
  EXPECT_EQ(status["/probe_ages/newest_seconds"], "172800");
  EXPECT_EQ(status["/probe_ages/recorded"], "false");
  EXPECT_EQ(status["/recording/ended"].substr(0, 10), "2026-01-01");
}

TEST_F(AdminApi, TheStatusGivesAFailedReloadUntilOneWorks) {
  const std::string good = std::exchange(service.config.files.pops, "absent.csv");
  EXPECT_ERROR(service.Reload(), "absent.csv");
  EXPECT_THAT(service.Get("/v1/status")["/reload_error"], HasSubstr("absent.csv"));
  EXPECT_THAT(api::MetricsText(service.parts()), HasSubstr("\nuptier_reload_failing 1\n"));
  service.config.files.pops = good;
  ASSERT_OK(service.Reload());
  EXPECT_EQ(service.Get("/v1/status")["/reload_error"], "");
}

TEST_F(AdminApi, MetricsCountRequestsAndNameNoCustomer) {
  Tiers(kAnycast, "shop");
  const std::string metrics = api::MetricsText(service.parts());
  EXPECT_THAT(metrics, HasSubstr(R"(uptier_requests_total{code="OK",port="http"} 1)"));
  EXPECT_THAT(metrics, HasSubstr(absl::StrCat("\nuptier_plan_version ", Version(), "\n")));
  EXPECT_THAT(metrics, AllOf(Not(HasSubstr(kAnycast)), Not(HasSubstr("shop"))));
}

TEST_F(AdminApi, ANewVersionIsLogged) {
  SetLogLevel("info");
  testing::internal::CaptureStderr();
  service.Ok("PUT /v1/drains/GRU");
  const JsonReply line = {.body = testing::internal::GetCapturedStderr()};
  EXPECT_EQ(line["/event"], "plan.published");
  EXPECT_EQ(line["/level"], "info");
}

}  // namespace
}  // namespace uptier
