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

TEST_F(HeldPlanTest, ADeltaOfPurgesAddsToThoseThatAreHeld) {
  const auto purged = [](const std::string& rest) { return FromText(SiteText("shop", rest)); };
  plan.Apply(
      purged("purged_urls { path: '/a' generation: 2 } purged_urls { path: '/b' generation: 4 }"
             "purge_log { serial: 4 purges { serial: 4 } }"));
  EXPECT_FALSE(plan.CanApply(purged("purge_log { serial: 6 after: 5 }")));
  const v1::WatchResponse delta = purged(
      "generation: 3 purged_urls { path: '/c' generation: 5 } purge_log { serial: 5 after: 4 }");
  ASSERT_TRUE(plan.CanApply(delta));
  plan.Apply(delta);
  EXPECT_EQ(plan.sites["shop.example"]->DebugString(),
            purged("generation: 3 purged_urls { path: '/c' generation: 5 } "
                   "purged_urls { path: '/b' generation: 4 } purge_log { serial: 5 }")
                .sites(0)
                .DebugString());
}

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

TEST_F(HeldPlanTest, AFleetOfStatesChangesTheNodesThatAreHeld) {
  plan.Apply(FromText(R"(fleet { pop: "FRA" orders: 1 address_rules { own: "192.0.2.0/24" }
      nodes { name: "a" port: 1 drained: true out: true } nodes { name: "b" port: 2 } })"));
  plan.Apply(FromText(
      R"(fleet { pop: "FRA" orders: 2 states_only: true nodes { name: "b" out: true } })"));
  EXPECT_EQ(plan.fleet.DebugString(),
            FromText(R"(fleet { pop: "FRA" orders: 2 address_rules { own: "192.0.2.0/24" }
                nodes { name: "a" port: 1 } nodes { name: "b" port: 2 out: true } })")
                .fleet()
                .DebugString());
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
