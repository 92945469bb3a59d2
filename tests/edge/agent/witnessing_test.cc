#include "edge/agent/witnessing.h"

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "tests/support/matchers.h"
#include "uptier/v1/failover.grpc.pb.h"

namespace uptier::edge {
namespace {

// Holds up the agent's round of origin checks until three rounds of PoP checks have been reported.
class SlowOrigins final : public v1::FailoverService::Service {
 public:
  grpc::Status GetDuty(grpc::ServerContext* context, const v1::GetDutyRequest* request,
                       v1::GetDutyResponse* /*response*/) override {
    if (request->part() != "origins" || held_.exchange(true)) return {};
    overtaken =
        pops_reported_.WaitForNotificationWithDeadline(absl::FromChrono(context->deadline()));
    released.Notify();
    return {};
  }

  grpc::Status Testify(grpc::ServerContext* /*context*/, const v1::TestifyRequest* request,
                       v1::TestifyResponse* /*response*/) override {
    if (request->part() == "pops" && held_ && ++reports_ == 3) pops_reported_.Notify();
    return {};
  }

  absl::Notification released;
  bool overtaken = false;  // The reports came before the agent gave up its call.

 private:
  std::atomic<bool> held_ = false;
  std::atomic<int> reports_ = 0;
  absl::Notification pops_reported_;
};

TEST(Witnessing, HangingOriginChecksDelayNoCheckOfPops) {
  SlowOrigins service;
  int port = 0;
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder()
          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
          .RegisterService(&service)
          .BuildAndStart();
  const AgentConfig config;
  Connection connection({.server = absl::StrCat("127.0.0.1:", port), .token = "synthetic"});
  Witnessing witnessing(config, connection);
  Clock& clock = Clock::Real();
  Scheduler scheduler(clock);
  witnessing.AddJobs(scheduler, clock.Now());
  scheduler.StartThreads();
  ASSERT_TRUE(service.released.WaitForNotificationWithTimeout(absl::Minutes(1)));
  EXPECT_TRUE(service.overtaken);
}

}  // namespace
}  // namespace uptier::edge
