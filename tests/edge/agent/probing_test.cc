#include "edge/agent/probing.h"

#include <vector>

#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::ElementsAre;

TEST(TasksOf, LeavesOutOriginsThatTheGuardRefuses) {
  Warnings warnings;
  const std::vector<ProbeTask> tasks = TasksOf(FromText<v1::GetAssignmentResponse>(R"(
      targets { ip: "10.0.0.1" pop: "SIN" } targets { ip: "10.0.0.2" }
      targets { ip: "10.9.0.1" } targets { ip: "192.0.2.1" }
      address_rules { allowed: "10.9.0.0/16" own: "192.0.2.1" })"),
                                               warnings);
  const auto at = [](const char* ip) { return testing::Field(&ProbeTask::address, Ip(ip)); };
  EXPECT_THAT(tasks, ElementsAre(at("10.0.0.1"), at("10.9.0.1")));
}

}  // namespace
}  // namespace uptier::edge
