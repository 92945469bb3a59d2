#include "service/failover/origin_failover_executor.h"

#include <poll.h>

#include <thread>

#include "absl/strings/str_format.h"
#include "service/app/service.h"
#include "tests/service/failover/loopback_servers.h"
#include "tests/service/failover/simulated_witnesses.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class OriginFailoverExecutorTest : public WitnessedTest {
 protected:
  static std::string Calling(string_view url) { return absl::StrFormat(R"("webhook": "%s")", url); }

  void Enforce() {
    service.config.failover.origins = kEnforced;
    ASSERT_OK(service.Reload());
  }

  void StartWithWebhook(string_view rest = "") {
    Enforce();
    Register(WithStandby(absl::StrCat(Calling(webhook.Url()), rest)));
    StartFleet();
  }

  TestWebhook webhook;
};

TEST_F(OriginFailoverExecutorTest, StartsInShadowModeAndThenNeedsAWebhook) {
  Register(WithStandby());
  StartFleet();
  down = {kMainServer};
  Pass(kDetection);
  EXPECT_THAT(Alerts(), HasSubstr("shadow mode"));
  EXPECT_THAT(service.Get("/v1/events").Each("/events", "/evidence"),
              ElementsAre(HasSubstr("refused")));

  Enforce();
  Pass(kInterval);
  EXPECT_THAT(Alerts(), HasSubstr("no webhook"));
  EXPECT_EQ(Serving(), kMainServer);

  Register(WithStandby(Calling("none")));
  Pass(kInterval);
  EXPECT_EQ(Serving(), kStandbyServer);
  EXPECT_EQ(Alerts(), "");
  EXPECT_THAT(Health().Each("/outages"), IsEmpty());
  EXPECT_THAT(Switch("main")["/warning"], HasSubstr("cannot reach its main"));
}

TEST_F(OriginFailoverExecutorTest, ASwitchWaitsForItsWebhookWhichIsCalledOnceAnInterval) {
  StartWithWebhook();
  webhook.status = 500;
  down = {kMainServer};
  Pass(kDetection + kInterval);
  const std::vector<TestWebhook::Call> calls = webhook.calls();
  ASSERT_THAT(calls, SizeIs(2));
  EXPECT_EQ(calls[0].Header("webhook-id"), calls[1].Header("webhook-id"));
  EXPECT_THAT(Alerts(), AllOf(HasSubstr("not acknowledged"), HasSubstr("500")));
  EXPECT_EQ(Serving(), kMainServer);

  webhook.status = 204;
  Pass(kDetection);
  EXPECT_EQ(Serving(), kStandbyServer);
  EXPECT_THAT(webhook.Types(), AllOf(SizeIs(3), testing::Each("origin.failover")));
  const std::vector<JsonReply> events = Events("origin.failover");
  ASSERT_THAT(events, SizeIs(1));
  EXPECT_EQ(events[0]["/enforced"], "true");
}

TEST_F(OriginFailoverExecutorTest, FailsBackAfterTheHoldIfTheCustomerAsksForThat) {
  StartWithWebhook(R"(, "auto_failback": true)");
  down = {kMainServer};
  Pass(kDetection);
  down.clear();
  Pass(kHold);
  EXPECT_EQ(Serving(), kStandbyServer);
  Pass(kInterval);
  EXPECT_EQ(Serving(), kMainServer);
  EXPECT_THAT(webhook.Types(), ElementsAre("origin.failover", "origin.failback"));
}

TEST_F(OriginFailoverExecutorTest, ASwitchThatIsNoLongerNeededIsCancelledOnce) {
  StartWithWebhook();
  webhook.status = 502;
  down = {kMainServer};
  Pass(kDetection);
  down.clear();
  Pass(2 * kDetection);
  EXPECT_THAT(webhook.Types(), ElementsAre("origin.failover", "origin.failover.cancelled"));
  EXPECT_EQ(Serving(), kMainServer);
  EXPECT_EQ(Alerts(), "");
}

TEST_F(OriginFailoverExecutorTest, AnAnnouncedFailoverGoesOnThoughTheStandbyFailsChecks) {
  StartWithWebhook();
  webhook.status = 500;
  down = {kMainServer};
  Pass(kDetection);
  down.insert(kStandbyServer);
  Pass(kDetection);
  webhook.status = 204;
  Pass(kInterval);
  EXPECT_EQ(Serving(), kStandbyServer);
}

TEST_F(OriginFailoverExecutorTest, ADeadStandbyIsAnAlertAndIsNotSwitchedTo) {
  StartWithWebhook();
  down = {kStandbyServer};
  Pass(kDetection);
  EXPECT_THAT(Alerts(), AllOf(HasSubstr(kSite), HasSubstr("could not take over")));
  down.insert(kMainServer);
  Pass(kDetection);
  EXPECT_THAT(Alerts(), HasSubstr("not up either"));
  EXPECT_EQ(Serving(), kMainServer);
  EXPECT_THAT(webhook.Types(), IsEmpty());
}

TEST_F(OriginFailoverExecutorTest, OneZonesHangingWebhooksLeaveWorkersForAnother) {
  const Listener silent = OpenListener("test", {"127.0.0.1", 0}).value();
  Enforce();
  std::vector<HealthTransition> failovers;
  for (const char* hostname : {"a.blog.example", "b.blog.example", "c.blog.example"}) {
    service.Ok(absl::StrCat("PUT /v1/zones/blog/origins/", hostname),
               WithStandby(Calling("http://" + silent.endpoint.ToString())));
    failovers.push_back({HealthTransition::Kind::kFailover, hostname});
  }
  Register(WithStandby(Calling(webhook.Url())));
  failovers.push_back({HealthTransition::Kind::kFailover, kSite});

  Service& running = service.service();
  Metrics metrics;
  EventLog events(running.store(), metrics, clock);
  const api::AgentParts& parts = service.parts();
  OriginFailoverExecutor executor(running.store(), parts.publisher, events, clock);
  executor.SetRequired(failovers, *running.plan(), *running.setup());

  const absl::Notification stop;
  std::vector<std::jthread> workers;
  std::vector<int> unanswered;
  for (int i = 0; i < 2; ++i) {
    workers.emplace_back([&] { executor.RunOne(*running.setup(), stop); });
    pollfd caller = {silent.fd, POLLIN};
    ASSERT_EQ(poll(&caller, 1, /*timeout=*/60'000), 1);
    unanswered.push_back(accept(silent.fd, nullptr, nullptr));
  }
  EXPECT_TRUE(executor.RunOne(*running.setup(), stop));
  EXPECT_EQ(Serving(), kStandbyServer);
  EXPECT_FALSE(executor.RunOne(*running.setup(), stop));
  for (const int fd : unanswered) close(fd);
  close(silent.fd);
}

}  // namespace
}  // namespace uptier
