#include "service/http/router.h"

#include <set>

#include "absl/strings/str_replace.h"
#include "service/app/service.h"
#include "tests/service/http/running_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class RouterTest : public RunningServiceTest {
 protected:
  // Requests every route with zone shop in its path. Returns those that do not answer `status`.
  std::set<std::string> RoutesNotAnswering(int status, string_view token) {
    std::set<std::string> others;
    for (const auto& routes : {NativeRoutes(), CloudflareRoutes()}) {
      for (const HttpRoute& route : routes) {
        const std::string path = absl::StrReplaceAll(
            route.pattern, {{"{zone}", "shop"}, {"{ip}", "::7"}, {"{hostname}", "a.example"}});
        const std::string request = absl::StrCat(route.method, " ", path);
        if (service.Http(request, "", token).status != status) others.insert(request);
      }
    }
    return others;
  }
};

TEST_F(RouterTest, EveryRouteOfTheApiNeedsAToken) {
  EXPECT_THAT(RoutesNotAnswering(401, ""), IsEmpty());
  EXPECT_THAT(RoutesNotAnswering(401, "wrong"), IsEmpty());
  EXPECT_EQ(service.Http("GET /v1/status", "", "").headers["WWW-Authenticate"], "Bearer");
}

TEST_F(RouterTest, AnAnonymousLocalCallerMayOnlyReadRoutes) {
  service.config.admin_token_sha256.clear();
  service.Start();
  service.service().authorizer().set_local_only(true);
  EXPECT_THAT(RoutesNotAnswering(401, ""), ElementsAre("GET /v1/explain", "GET /v1/upstream"));
  for (const std::string name : {"explain", "upstream"})
    service.Ok("GET /v1/" + name + "?ip=::7&zone=shop", "", "");
}

TEST_F(RouterTest, OneZoneCanNeitherReadNorChangeAnother) {
  const std::string token = service.NewToken("zone", "blog");
  const std::string version = service.Get("/v1/status")["/plan_version"];
  // These routes answer for the caller's own zone.
  EXPECT_THAT(RoutesNotAnswering(403, token),
              ElementsAre("GET /v1/caller", "GET /v1/explain", "GET /v1/pops", "GET /v1/regions",
                          "GET /v1/registrations", "GET /v1/traffic", "GET /v1/upstream",
                          "GET /v1/zones", "POST /v1/registrations"));
  for (const std::string url :
       {"/v1/upstream?ip=::7&zone=shop", "/v1/explain?ip=::7&zone=shop", "/v1/regions?zone=shop",
        "/v1/traffic?zone=shop", "/v1/zones/shop/origins?zone=blog",
        "/client/v4/zones/SHOP/origin/cloud_regions/::7"}) {
    EXPECT_REFUSED(service.Http("GET " + url, "", token), 403, "token of zone");
  }
  EXPECT_EQ(service.Get("/v1/status")["/plan_version"], version);
}

TEST_F(RouterTest, APopMayOnlyReadRoutesAndReport) {
  EXPECT_THAT(RoutesNotAnswering(403, service.NewToken("pop", "fra")),
              ElementsAre("GET /v1/caller", "GET /v1/duty", "GET /v1/explain",
                          "GET /v1/nodes/{node}/assignment", "GET /v1/upstream", "POST /v1/probes",
                          "POST /v1/testimony", "POST /v1/traffic"));
}

TEST_F(RouterTest, AnUnknownPathOrMethodIsRefusedInTheEnvelope) {
  const JsonReply unknown = service.Http("GET /v1/nothing");
  EXPECT_REFUSED(unknown, 404, "no route");
  EXPECT_EQ(unknown["/success"], "false");
  EXPECT_EQ(unknown["/errors/0/code"], "10404");
  // "batch" is not taken for the {ip} of the next pattern, which has a GET.
  JsonReply wrong = service.Http("GET /client/v4/zones/shop/origin/cloud_regions/batch");
  EXPECT_EQ(wrong.status, 405);
  EXPECT_EQ(wrong.headers["Allow"], "PUT, DELETE");
}

TEST_F(RouterTest, ABodyThatIsTooLargeIsRefused) {
  const Router router(service.parts(), service.service().authorizer());
  EXPECT_EQ(router.Handle({.method = "GET", .path = "/healthz", .body_too_large = true}).status,
            413);
}

TEST_F(RouterTest, AClientThatIsTooFastIsToldWhenToRetry) {
  service.config.zone_requests_per_second = 1;
  ASSERT_OK(service.Reload());
  const std::string token = service.NewToken("zone", "blog");
  for (int i = 0; i < 5; ++i)
    EXPECT_EQ(service.Ok("GET /v1/caller", "", token).headers["Cache-Control"], "no-store");
  EXPECT_EQ(service.Http("GET /v1/caller", "", token).headers["Retry-After"], "1");
}

TEST_F(RouterTest, HealthMetricsAndThePageNeedNoToken) {
  for (const std::string path : {"/healthz", "/readyz", "/"}) service.Ok("GET " + path, "", "");
  EXPECT_THAT(service.Ok("GET /metrics", "", "").body, HasSubstr("uptier_plan_version"));
  service.service().BeginStopping();
  EXPECT_EQ(service.Http("GET /readyz").status, 503);
  EXPECT_EQ(service.Http("GET /healthz").status, 200);
}

}  // namespace
}  // namespace uptier
