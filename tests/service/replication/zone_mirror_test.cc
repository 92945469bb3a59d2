#include "service/replication/zone_mirror.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "service/api/hint_api.h"
#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"
#include "tests/support/service/test_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// A main service, and the own service of the contour "isle", which follows it.
class ZoneMirrorTest : public testing::Test {
 protected:
  static constexpr char kShop[] = "/v1/zones/shop/origins/www.shop.example";
  static constexpr char kBlog[] = "/v1/zones/blog/origins/www.blog.example";

  ZoneMirrorTest() {
    for (TestService* service : {&main, &own}) {
      service->config.files.pops = service->Write(
          "pops.csv", "pop,lat,lon,contour\nFRA,50,9\nAKL,-37,175,isle\nWLG,-41,175,isle\n");
    }
    main.Start();
    main.Ok(absl::StrCat("PUT ", kShop), R"({"members": [
        {"name": "192.0.2.7"}, {"name": "192.0.2.8", "contour": "isle"}]})");
    main.Ok(absl::StrCat("PUT ", kBlog), R"({"members": [
        {"name": "192.0.2.9"}, {"name": "192.0.2.10", "standby": true}]})");
    ForwardTo(main);
    own.config.contour = {"isle", port.Url(), own.Write("token", main.NewToken("contour", "isle"))};
    own.Start();
    Poll();
  }

  // Has `port` pass each request on to `service`.
  void ForwardTo(const TestService& service) {
    port.Follow([&service](const std::string& head) {
      const std::vector<std::string> words = absl::StrSplit(head, absl::ByAnyChar(" \r\n"));
      const JsonReply reply =
          service.Http("GET " + words[1], "", std::ranges::find(words, "Bearer")[1]);
      return Reply(reply.status, reply.body);
    });
  }

  void Poll() { own.Pass(own.config.contour.interval); }

  static absl::Status SetHint(const TestService& service) {
    v1::SetHintRequest request;
    request.set_zone("shop");
    request.set_origin_ip("www.shop.example");
    request.set_vendor("aws");
    request.set_region("us-east-1");
    v1::SetHintResponse response;
    return api::SetHint(service.parts(), {Role::kOperator}, request, response);
  }

  std::vector<std::string> OwnHints() const {
    std::vector<std::string> regions;
    const std::shared_ptr<const Plan> plan = own.service().plan();
    for (const auto& [origin, region] : plan->overrides().hints.InZone(Zone::Parse("shop").value()))
      regions.emplace_back(region);
    return regions;
  }

  std::vector<std::string> OwnHostnames() const {
    return own.Get("/v1/registrations").Each("/results", "/registration/hostname");
  }

  std::vector<std::string> OwnAlerts() const { return own.Get("/v1/health").Each("/alerts"); }

  SimulatedClock clock;
  TestService main{clock};
  ScriptedServer port;
  TestService own{clock};
};

TEST_F(ZoneMirrorTest, FollowsOriginsHintsSettingsAndSwitches) {
  EXPECT_THAT(own.Get(kShop).Each("/result/addresses"), ElementsAre("192.0.2.8"));
  ASSERT_OK(SetHint(main));
  main.Ok("PATCH /client/v4/zones/blog/argo/tiered_caching", R"({"value": "off"})");
  main.Ok(absl::StrCat("POST ", kBlog, "/switch?to=standby"));
  Poll();
  EXPECT_THAT(OwnHints(), ElementsAre("aws:us-east-1"));
  EXPECT_EQ(own.Tiers("www.blog.example"), "direct");
  EXPECT_THAT(own.Get(kBlog).Each("/result/addresses"), ElementsAre("192.0.2.10"));
}

TEST_F(ZoneMirrorTest, APollThatFindsNoChangeMakesNoVersion) {
  const uint64_t version = own.service().plan()->version();
  Poll();
  EXPECT_THAT(port.requests().back(),
              HasSubstr(absl::StrCat("since_version=", main.service().plan()->version(), "&")));
  EXPECT_EQ(own.service().plan()->version(), version);
}

TEST_F(ZoneMirrorTest, EditsOfZonesAreReferredToTheMainService) {
  EXPECT_ERROR(SetHint(own), "make the change there");
  EXPECT_REFUSED(own.Http(absl::StrCat("DELETE ", kShop)), 400, "make the change there");
}

TEST_F(ZoneMirrorTest, PlansAloneWhileCutOffAndThenCatchesUp) {
  ASSERT_OK(SetHint(main));
  Poll();
  port.Send({""});
  own.Start();
  Poll();
  EXPECT_THAT(OwnAlerts(), ElementsAre(HasSubstr("not being followed")));
  EXPECT_THAT(OwnHints(), SizeIs(1));
  own.Ok("POST /v1/probes", R"({"samples": [
      {"pop": "WLG", "target": "192.0.2.8", "rtt_ms": 1},
      {"pop": "AKL", "target": "192.0.2.8", "rtt_ms": 9}]})");
  own.Ok("POST /v1/replan");
  EXPECT_EQ(own.Tiers("www.shop.example"), "probe WLG AKL");
  own.Ok("POST /v1/zones/shop/purge", R"({"urls": ["https://www.shop.example/inside"]})");

  main.Start();
  main.Ok(absl::StrCat("DELETE ", kBlog));
  v1::DeleteHintRequest hint;
  hint.set_zone("shop");
  hint.set_origin_ip("www.shop.example");
  v1::DeleteHintResponse deleted;
  ASSERT_OK(api::DeleteHint(main.parts(), {Role::kOperator}, hint, deleted));
  main.Ok("POST /v1/zones/shop/purge", R"({"urls": ["https://www.shop.example/outside"]})");
  ForwardTo(main);
  Poll();
  EXPECT_THAT(OwnAlerts(), IsEmpty());
  EXPECT_THAT(OwnHints(), IsEmpty());
  ASSERT_THAT(OwnHostnames(), ElementsAre("www.shop.example"));
  EXPECT_THAT(own.service().plan()->overrides().origins.all().front()->purges.urls,
              ElementsAre(testing::Key("/inside"), testing::Key("/outside")));
}

TEST_F(ZoneMirrorTest, ABadAnswerIsAnAlertAndRemovesNothing) {
  const std::pair<std::string, const char*> cases[] = {
      {Reply(401), "contour.token_file"},
      {Reply(502), "502"},
      {Reply(200, "<html>"), "not uptier's"},
      {Reply(200, R"({"snapshot": true})"), "not uptier's"},
      // A main service that was started on an empty folder answers like this.
      {Reply(200, R"({"snapshot": true, "state_id": "new"})"), "restore its backup"},
  };
  for (const auto& [reply, words] : cases) {
    port.Send({reply});
    Poll();
    EXPECT_THAT(OwnAlerts(), ElementsAre(HasSubstr(words)));
    EXPECT_THAT(OwnHostnames(), SizeIs(2));
  }
}

}  // namespace
}  // namespace uptier
