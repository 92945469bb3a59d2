#include "edge/agent/bypass.h"

#include "base/os/files.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

TEST(SetBypass, LeavesItsMarkEvenWithNoSavedPlanUntilItIsUndone) {
  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const AgentConfig config = {
      .pop = "FRA", .node = "fra-1", .state = scratch.path(), .render = {.cache = "none"}};
  Warnings warnings;
  EXPECT_TRUE(absl::IsNotFound(SetBypass(config, true, warnings)));
  EXPECT_TRUE(Exists(config.bypass_mark()));
  ASSERT_OK(SavePlan(HeldPlanOf(kFleetText), config.saved_plan()));
  ASSERT_OK(SetBypass(config, false, warnings));
  EXPECT_FALSE(Exists(config.bypass_mark()));
}

}  // namespace
}  // namespace uptier::edge
