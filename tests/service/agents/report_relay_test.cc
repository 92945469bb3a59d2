#include "service/agents/report_relay.h"

#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"
#include "uptier/v1/failover.pb.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class ReportRelayTest : public testing::Test {
 protected:
  ReportRelayTest() {
    service.Start();
    service.Ok("POST /v1/nodes?node=fra&pop=FRA&ip=198.51.100.1");
    service.Ok("POST /v1/nodes?node=iad&pop=IAD&ip=198.51.100.2");
    service.RunDueJobs();
  }

  const api::AgentParts& parts() const { return service.parts(); }

  // Relays FRA's result for IAD, and has the health controller take it in.
  void Report(const char* part, const char* status) const {
    v1::TestifyRequest request;
    request.set_witness("fra");
    request.set_node("fra");
    request.set_part(part);
    request.set_stamp(absl::ToUnixMicros(clock.Now()));
    v1::TestifyRequest::Finding& result = *request.add_findings();
    result.set_id(PopSubject("iad"));
    result.set_sight(status);
    parts().relay.Broadcast(request);
    parts().health_controller.RefreshAssignments();
  }

  SimulatedClock clock;
  TestService service{clock};
};

TEST_F(ReportRelayTest, ANodesStatusAppliesAtOnceAndIsQueuedOnlyForReplicas) {
  v1::ReportNodeRequest report;
  report.set_node("fra");
  report.set_applied_version(7);
  parts().relay.Broadcast(report);
  EXPECT_EQ(service.Get("/v1/nodes")["/nodes/0/applied_version"], "7");
  EXPECT_THAT(parts().relay.TakeOutbox(), SizeIs(service.config.database.empty() ? 0 : 1));

  report.set_applied_version(8);
  parts().relay.Deliver({"report", report.SerializeAsString()});
  EXPECT_EQ(service.Get("/v1/nodes")["/nodes/0/applied_version"], "8");
  EXPECT_THAT(parts().relay.TakeOutbox(), IsEmpty());
}

TEST_F(ReportRelayTest, AStatusOfALaterReleaseIsSkipped) {
  Report("pops", "down");
  Report("pops", "degraded");
  EXPECT_TRUE(parts().health_controller.LooksDown(PopSubject("iad")));
  Report("pops", "up");
  EXPECT_FALSE(parts().health_controller.LooksDown(PopSubject("iad")));
}

TEST_F(ReportRelayTest, OnlyAReportOnPopsSaysWhetherAWitnessIsIsolated) {
  Report("origins", "up");
  EXPECT_THAT(parts().health_controller.snapshot()->isolated, IsEmpty());
  Report("pops", "up");
  EXPECT_THAT(parts().health_controller.snapshot()->isolated,
              ElementsAre(testing::Pair("fra", false)));
}

TEST_F(ReportRelayTest, AnAdHocCheckJoinsTheAssignments) {
  const std::string subject = parts().relay.BroadcastAdHocCheck("192.0.2.7").value();
  EXPECT_THAT(service.Get("/v1/duty?node=fra").Each("/targets", "/id"),
              ElementsAre("pop iad", subject));
}

}  // namespace
}  // namespace uptier
