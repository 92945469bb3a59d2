#include <string>

#include "engine/health/evaluator.h"
#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

class SickNodes : public testing::Test {
 protected:
  SickNodes() {
    for (const auto& [name, pop] :
         {std::pair("iad-1", "IAD"), {"iad-2", "IAD"}, {"ord-1", "ORD"}, {"fra-1", "FRA"}})
      deployment.nodes[name] = {name, pop};
  }

  Plan Current() const { return PlanWithHealth(PlanWithDeployment(measured_, deployment), health); }

  void EvaluateAfter(absl::Duration duration, const NodeFaults& faults) {
    timers_.BeginEvaluation(now_ += duration);
    const Plan plan = Current();
    const WitnessSet witnesses;
    for (const HealthTransition& transition :
         EvaluateNodes({plan, witnesses, results, faults}, health, timers_))
      transition.ApplyTo(health);
  }

  Deployment deployment;
  Health health;
  const CheckResults results;

 private:
  const Plan measured_ = Scenario().Probe("192.0.2.1", kNearIad).Build();
  Timers timers_;
  absl::Time now_;
};

TEST_F(SickNodes, APopFailsOverOnceAllItsNodesAreSickAndReturnsAfterTheHold) {
  EvaluateAfter({}, {{"iad-1", "disk"}});
  EXPECT_EQ(Summary(Current(), "192.0.2.1"), "probe IAD ORD");
  EvaluateAfter({}, {{"iad-1", "disk"}, {"iad-2", "disk"}});
  EXPECT_EQ(Summary(Current(), "192.0.2.1"), "probe ORD FRA");
  EvaluateAfter(absl::Hours(1), {{"iad-1", ""}});
  EXPECT_EQ(health.sick_nodes.size(), 2);
  EvaluateAfter(results.policy().hold, {{"iad-1", ""}});
  EXPECT_THAT(health.sick_nodes, testing::ElementsAre("iad-2"));
  deployment.nodes.erase("iad-2");
  EvaluateAfter({}, {{"iad-2", "disk"}});
  EXPECT_THAT(health.sick_nodes, testing::IsEmpty());
}

TEST_F(SickNodes, AtMostHalfOfTheFleetIsTakenOut) {
  for (int i = 0; i < 2; ++i)
    EvaluateAfter({}, {{"iad-1", "a"}, {"iad-2", "a"}, {"ord-1", "a"}, {"fra-1", "a"}});
  EXPECT_EQ(health.sick_nodes.size(), 2);
}

}  // namespace
}  // namespace uptier
