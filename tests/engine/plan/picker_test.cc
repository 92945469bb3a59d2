#include "engine/plan/picker.h"

#include <utility>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;

class PickerTest : public testing::Test {
 protected:
  PopId Id(string_view name) const { return plan.pops().Find(name); }
  UpperTiers Pair(string_view primary, string_view fallback) const {
    return {Id(primary), Id(fallback)};
  }

  const Plan plan = Scenario{.down = {"FRA"}}.Build();
  TierPicker picker{plan.measurements(), plan.general()};
};

TEST_F(PickerTest, TakesTheFirstEligiblePopAndTheNextInAnotherFacility) {
  for (const char* name : {"JNB", "FRA", "IAD2", "IAD", "SIN", "ORD"}) picker.Offer(Id(name));
  EXPECT_EQ(std::move(picker).Finish(), Pair("IAD2", "SIN"));
}

TEST_F(PickerTest, AStickyChoiceComesFirstOnlyWhileItIsInTheRanking) {
  const Candidate ranking[] = {{Id("NRT"), 50}, {Id("SIN"), 90}, {Id("ORD"), 5}};
  picker.Offer(StickyChoice{Id("IAD"), Id("SIN")}, ranking);
  EXPECT_EQ(std::move(picker).Finish(), Pair("SIN", "ORD"));
}

TEST_F(PickerTest, AMissingFallbackIsTheNearestOfTier1) {
  picker.Offer(Pin{Id("SIN")});
  EXPECT_EQ(std::move(picker).Finish(), Pair("SIN", "NRT"));
}

TEST_F(PickerTest, WithNoPrimaryItSpreadsOverTheEligibleOfTier1) {
  EXPECT_THAT(std::move(picker).Finish().spread,
              ElementsAre(Id("IAD"), Id("NRT"), Id("ORD"), Id("SIN")));
}

}  // namespace
}  // namespace uptier
