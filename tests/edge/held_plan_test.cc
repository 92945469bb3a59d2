#include "edge/held_plan.h"

#include <fstream>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::IsEmpty;

class HeldPlanTest : public testing::Test {
 protected:
  HeldPlan plan = HeldPlanOf(R"(plan_version: 1 state_id: "a" fleet { pop: "FRA" }
      origins { id: "s1" zone: "shop" ip: "192.0.2.1" basis: "probe" route: ["SIN", "origin"] }
      sites { hostname: "www.shop.example" via: ["NRT", "HKG"] })");
  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const Path file = scratch.path() / "plan";
};

TEST_F(HeldPlanTest, ADeltaKeepsWhatItDoesNotNameAndReturnsWhatItRemoved) {
  const std::vector<v1::Origin> removed = plan.Apply(FromText("removed_ids: ['s1', 'unknown']"));
  ASSERT_EQ(removed.size(), 1);
  EXPECT_EQ(removed[0].ip(), "192.0.2.1");
  EXPECT_EQ(removed[0].basis(), "") << "only what routing needs is kept";
  EXPECT_EQ(plan.fleet.pop(), "FRA");
  EXPECT_EQ(plan.sites.size(), 1);
  plan.Apply(FromText("snapshot: true"));
  EXPECT_THAT(plan.sites, IsEmpty());
}

TEST_F(HeldPlanTest, LoadsWhatWasSavedForTheSamePopInTheSameFormat) {
  EXPECT_TRUE(absl::IsNotFound(LoadSavedPlan(file, "FRA").status()));
  ASSERT_OK(SavePlan(plan, file));
  const HeldPlan loaded = LoadSavedPlan(file, "fra").value();
  EXPECT_EQ(loaded.Snapshot().DebugString(), plan.Snapshot().DebugString());
  EXPECT_EQ(loaded.state_id, "a");
  EXPECT_ERROR(LoadSavedPlan(file, "SIN"), "PoP \"FRA\"");
  std::ofstream(file) << "uptier-plan 2\n";
  EXPECT_ERROR(LoadSavedPlan(file, "FRA"), "format \"2\"");
}

TEST_F(HeldPlanTest, NoDamageToASavedPlanGoesUnnoticed) {
  ASSERT_OK(SavePlan(plan, file));
  const std::string whole = ReadFile(file).value();
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, i)}) {
      std::ofstream(file) << damaged;
      EXPECT_FALSE(LoadSavedPlan(file, "FRA").ok()) << i;
    }
  }
}

}  // namespace
}  // namespace uptier::edge
