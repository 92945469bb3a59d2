#include "service/planning/plan_inputs.h"

#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

using testing::SizeIs;

using PlanInputsTest = ProbedServiceTest;

TEST_F(PlanInputsTest, AVersionsInputsGiveItsPlanAgainAndSharedPartsAreNotReadTwice) {
  service.Start();
  Probe({"192.0.2.1"}, "ORD", "FRA");
  Pass(absl::Minutes(15));
  Store& store = service.service().store();
  const PlanInputs before = LoadPlanInputs(store, *store.Read(NewestVersion).value()).value();
  EXPECT_EQ(Summary(before.PlanWith({}, 1), "192.0.2.1"), "probe ORD FRA");

  service.Ok("PUT /v1/drains/ORD");
  const VersionEntry drained = *store.Read(NewestVersion).value();
  const PlanInputs after = LoadPlanInputs(store, drained, before).value();
  EXPECT_FALSE(before.IsThatOf(drained));
  EXPECT_TRUE(after.IsThatOf(drained));
  EXPECT_THAT(after.operator_state.drained, SizeIs(1));
  EXPECT_EQ(after.measurements, before.measurements);
}

}  // namespace
}  // namespace uptier
