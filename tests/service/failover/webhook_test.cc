#include "service/failover/webhook.h"

#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "base/os/digest.h"
#include "service/app/service.h"
#include "tests/service/failover/loopback_servers.h"
#include "tests/service/failover/simulated_witnesses.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

class WebhookTest : public WitnessedTest {
 protected:
  // Registers the site with a webhook, and returns the secret that the customer is told.
  std::string SetWebhook(const std::string& url) const {
    return Register(WithStandby(R"("webhook": ")" + url + '"'))["/result/webhook_secret"];
  }

  absl::Status Send(const WebhookCall& call, const std::optional<AddressGuard>& guard = {}) const {
    const std::shared_ptr<const Plan> plan = service.service().plan();
    return CallWebhook(*plan->overrides().origins.Find({.hostname = kSite}), call,
                       *service.service().setup(), guard.value_or(plan->deployment().Guard()),
                       absl::Notification());
  }

  TestWebhook webhook;
  const WebhookCall failover = {"origin.failover", 1, "", "whsec_a2V5", clock.Now()};
};

TEST_F(WebhookTest, ACallNamesTheSwitchAndIsSignedWithTheCustomersSecret) {
  service.config.failover.origins = kEnforced;
  ASSERT_OK(service.Reload());
  const std::string secret = SetWebhook(webhook.Url());
  StartFleet();
  down = {kMainServer};
  Pass(kDetection);
  ASSERT_THAT(webhook.calls(), SizeIs(1));
  const TestWebhook::Call call = webhook.calls()[0];
  EXPECT_THAT(call.head, StartsWith("POST /fence "));
  EXPECT_EQ(call.json["/data/hostname"], kSite);
  EXPECT_THAT(call.json.Each("/data/from"), ElementsAre("198.18.0.10:443"));
  EXPECT_THAT(call.json.Each("/data/to"), ElementsAre("198.18.128.10:443"));

  std::string key;
  ASSERT_TRUE(absl::Base64Unescape(absl::StripPrefix(secret, "whsec_"), &key));
  const std::string text = absl::StrCat(call.Header("webhook-id"), ".",
                                        call.Header("webhook-timestamp"), ".", call.json.body);
  EXPECT_EQ(call.Header("webhook-signature"), "v1," + absl::Base64Escape(Hmac(key, text)));
}

TEST_F(WebhookTest, TheSecretSurvivesARestartAndChangesWithTheUrl) {
  const std::string secret = SetWebhook(webhook.Url());
  service.Start();
  EXPECT_EQ(SetWebhook(webhook.Url()), secret);
  EXPECT_NE(SetWebhook(webhook.Url() + "2"), secret);
}

TEST_F(WebhookTest, OnlyARepeatedCallHasTheSameId) {
  SetWebhook(webhook.Url());
  std::vector<WebhookCall> calls(4, failover);
  calls[1].now += absl::Minutes(1);
  calls[2].episode = 2;
  calls[3].type = "origin.failover.cancelled";
  for (const WebhookCall& call : calls) ASSERT_OK(Send(call));
  std::vector<std::string> ids;
  for (const TestWebhook::Call& call : webhook.calls()) ids.push_back(call.Header("webhook-id"));
  EXPECT_EQ(ids[0], ids[1]);
  EXPECT_THAT(std::set(ids.begin(), ids.end()), SizeIs(3));
}

TEST_F(WebhookTest, OnlyA2xxStatusAcknowledges) {
  SetWebhook(webhook.Url());
  for (const int status : {200, 204, 302, 404, 500}) {
    webhook.status = status;
    EXPECT_EQ(Send(failover).code(),
              status < 300 ? absl::StatusCode::kOk : absl::StatusCode::kUnavailable)
        << status;
  }
}

TEST_F(WebhookTest, ANameIsCalledOnlyAtAnAddressThatTheGuardAllows) {
  SetWebhook(webhook.Url("hooks.shop.example"));
  EXPECT_ERROR(Send(failover), "does not resolve");
  service.dns["hooks.shop.example"] = {Ip("127.0.0.1")};
  EXPECT_ERROR(Send(failover, AddressGuard()), "loopback");
  EXPECT_THAT(webhook.calls(), IsEmpty());
  ASSERT_OK(Send(failover));
}

}  // namespace
}  // namespace uptier
