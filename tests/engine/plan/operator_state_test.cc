#include "engine/plan/operator_state.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TEST(OperatorState, PassesOverPopsThatTheInventoryNoLongerHas) {
  OperatorState state = {.region_pins = {{"aws:us-east-1", {"GONE", "sin"}}},
                         .drained = {"GONE", "fra"}};
  state.deployment.nodes = {{"a", {"a", "GONE"}}, {"b", {"b", "fra"}}};
  Overrides overrides;
  state.ApplyTo(overrides, Inventory({Pop{"FRA"}, Pop{"SIN"}}));
  EXPECT_EQ(overrides.region_pins.at("aws:us-east-1"), (Pin{kNoPop, 1}));
  EXPECT_THAT(overrides.down, ElementsAre(0));
  EXPECT_EQ(overrides.deployment->nodes.size(), 1);
}

TEST(OperatorState, ReplacesWhatAnEarlierStateApplied) {
  Overrides overrides = {.down = {0}, .region_pins = {{"aws:us-east-1", {0}}}};
  const OperatorState state = {.health = {.alarmed = {"isle"}}};
  state.ApplyTo(overrides, Inventory({Pop{"FRA"}, Pop{"SIN"}}));
  EXPECT_TRUE(overrides.down.empty());
  EXPECT_TRUE(overrides.region_pins.empty());
  EXPECT_TRUE(overrides.health->alarmed.contains("isle"));
}

}  // namespace
}  // namespace uptier
