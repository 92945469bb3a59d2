// The calls of failover.proto. Those that need witnesses to act are in health_controller_test.cc.

#include "service/api/failover_api.h"

#include "service/api/hint_api.h"
#include "tests/service/failover/loopback_servers.h"
#include "tests/service/failover/simulated_witnesses.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using FailoverApiTest = WitnessedTest;

TEST_F(FailoverApiTest, HealthListsTheModesOutagesAndWitnesses) {
  StartFleet();
  down = {kIad};
  Pass(kDetection);
  const JsonReply health = Health();
  EXPECT_EQ(health["/pop_mode"], "enforced");
  EXPECT_EQ(health["/origin_mode"], "shadow");
  EXPECT_EQ(health["/outages"], R"([{"pop":"IAD","state":"down","edge":"","enforced":true}])");
  EXPECT_THAT(health.Each("/witnesses", "/witness"), ElementsAre("FRA", "home", "IAD", "ORD"));
  EXPECT_THAT(health.Each("/witnesses", "/state"),
              ElementsAre("active", "silent", "active", "active"));
}

TEST_F(FailoverApiTest, ALoneWitnessChecksAndCanDoNothingElse) {
  StartFleet();
  const std::string home = service.NewToken("witness", "home");
  EXPECT_THAT(service.Ok("GET /v1/duty?witness=home", "", home).Each("/targets", "/id"),
              ElementsAre("pop fra", "pop iad", "pop ord"));
  for (const char* path : {"upstream?ip=192.0.2.7", "duty?node=fra", "zone-data", "health", "pops"})
    EXPECT_EQ(service.Http(absl::StrCat("GET /v1/", path), "", home).status, 403) << path;
}

TEST_F(FailoverApiTest, APopReportsOnlyForItsOwnNodes) {
  StartFleet();
  const std::string fra = service.NewToken("pop", "FRA");
  service.Ok("POST /v1/testimony?node=fra", "", fra);
  for (const char* other : {"witness=home", "node=iad"})
    EXPECT_EQ(service.Http(absl::StrCat("POST /v1/testimony?", other), "", fra).status, 403);
}

TEST_F(FailoverApiTest, ReachRefusesWhatItCannotCheck) {
  const LoopbackServer local([](int) {});
  service.config.files.allowed_ranges.clear();
  ASSERT_OK(service.Reload());
  const auto reach = [&](string_view target) {
    return service.Http(absl::StrCat("POST /v1/reach?target=", target));
  };
  EXPECT_REFUSED(reach(local.endpoint().ToString()), 400, "loopback");
  EXPECT_REFUSED(reach(kSite), 404, "not a PoP");
  EXPECT_REFUSED(reach("192.0.2.7"), 400, "no witness");
}

TEST_F(FailoverApiTest, AZoneSwitchesItsOwnOriginAndTheUpperTierFollows) {
  Register(WithStandby());
  v1::SetHintRequest hint;
  hint.set_zone("shop");
  hint.set_origin_ip(kSite);
  hint.set_vendor("aws");
  hint.set_region("us-east-1");
  v1::SetHintResponse hinted;
  ASSERT_OK(api::SetHint(service.parts(), {Role::kOperator}, hint, hinted));
  const std::string shop = service.NewToken("zone", "shop");
  EXPECT_EQ(Switch("standby", service.NewToken("zone", "blog")).status, 403);
  EXPECT_REFUSED(Switch("sideways", shop), 400, "`to`");
  EXPECT_EQ(Serving(), kMainServer);
  EXPECT_THAT(service.Tiers(kSite), HasSubstr(" IAD "));

  EXPECT_EQ(Switch("standby", shop).status, 200);
  EXPECT_EQ(Serving(), kStandbyServer);
  EXPECT_THAT(service.Tiers(kSite), HasSubstr(" SIN "));
  EXPECT_THAT(Health().Each("/on_standby"), ElementsAre(kSite));

  EXPECT_EQ(Switch("main", shop).status, 200);
  EXPECT_EQ(Serving(), kMainServer);
  EXPECT_THAT(service.Tiers(kSite), HasSubstr(" IAD "));
}

TEST_F(FailoverApiTest, RegisteringAgainIsNoFailbackUnlessTheStandbyBecomesTheMainServer) {
  Register(WithStandby());
  Switch("standby");
  EXPECT_EQ(Register(WithStandby())["/result/on_standby"], "true");
  EXPECT_EQ(Register(WithStandby("", kStandbyServer, kMainServer))["/result/on_standby"], "false");
  EXPECT_EQ(Serving(), kStandbyServer);
}

TEST_F(FailoverApiTest, ABadStandbyWebhookOrCopyIsRefused) {
  const TestWebhook local;
  service.config.files.allowed_ranges.clear();
  ASSERT_OK(service.Reload());
  const std::pair<std::string, const char*> cases[] = {
      {R"({"members": [{"name": "192.0.2.7"}], "webhook": "none"})", "need a standby"},
      {WithStandby("", kMainServer, kMainServer), "its own standby"},
      {WithStandby("", kMainServer, "10.0.0.1"), "private"},
      {WithStandby(R"("webhook": "ftp://a.example")"), "http or https"},
      {WithStandby(R"("webhook": ")" + local.Url() + '"'), "loopback"},
      {WithStandby(R"("webhook": "http://a@b.example/")"), "a user"},
      {R"({"members": [{"name": "192.0.2.7"}, {"name": "192.0.2.8", "contour": "moon"}]})",
       "contour \"moon\""},
  };
  for (const auto& [body, words] : cases)
    EXPECT_REFUSED(service.Http(absl::StrCat("PUT ", kSitePath), body), 400, words);
}

TEST_F(FailoverApiTest, ZoneDataIsWholeAtFirstAndThenHasOnlyTheZonesThatChanged) {
  Register(WithStandby());
  service.Ok("PUT /v1/zones/blog/origins/www.blog.example", WithStandby());
  const std::string isle = service.NewToken("contour", "isle");
  const JsonReply whole = service.Ok("GET /v1/zone-data", "", isle);
  EXPECT_EQ(whole["/snapshot"], "true");
  EXPECT_THAT(whole.Each("/zones", "/zone"), ElementsAre("blog", "shop"));

  const auto since = [&](string_view state_id) {
    return service.Get(absl::StrCat("/v1/zone-data?since_version=", whole["/plan_version"],
                                    "&state_id=", state_id));
  };
  EXPECT_THAT(since(whole["/state_id"]).Each("/zones"), IsEmpty());
  Switch("standby");
  const JsonReply changes = since(whole["/state_id"]);
  EXPECT_EQ(changes["/snapshot"], "false");
  EXPECT_THAT(changes.Each("/zones", "/zone"), ElementsAre("shop"));
  EXPECT_EQ(changes["/zones/0/origins/0/on_standby"], "true");
  EXPECT_EQ(since("another")["/snapshot"], "true");
  EXPECT_EQ(service.Http("GET /v1/zone-data", "", service.NewToken("zone", "shop")).status, 403);
}

}  // namespace
}  // namespace uptier
