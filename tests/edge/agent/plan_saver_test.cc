#include "edge/agent/plan_saver.h"

#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"
#include "tests/support/simulated_clock.h"

namespace uptier::edge {
namespace {

TEST(PlanSaver, HandsOnOnlyWhatIsSavedAndPacesItself) {
  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  const Path path = folder.path() / "later" / "plan";
  SimulatedClock clock;
  HeldPlan plan = HeldPlanOf(std::string("plan_version: 1 ") + kFleetText + SiteText("shop", ""));
  PlanSaver saver(path, plan, clock);
  const auto note = [&](const std::string& text) {
    plan.Apply(FromText(text));
    saver.Note(plan, FromText(text));
  };

  note("plan_version: 2 removed_hostnames: 'shop.example' " + SiteText("blog", ""));
  EXPECT_FALSE(saver.Save().ok());
  EXPECT_EQ(saver.saved()->version, 1);
  create_directory(path.parent_path());
  ASSERT_OK(saver.Save());
  EXPECT_EQ(LoadSavedPlan(path, "FRA")->Snapshot().DebugString(), plan.Snapshot().DebugString());

  note("plan_version: 3");
  ASSERT_OK(saver.SaveWhenDue());
  EXPECT_EQ(saver.saved()->version, 2);
  clock.Advance(absl::Seconds(1));
  ASSERT_OK(saver.SaveWhenDue());
  EXPECT_EQ(saver.saved()->version, 3);
  EXPECT_EQ(LoadSavedPlan(path, "FRA")->version, 2) << "a version alone is not worth a write";
}

}  // namespace
}  // namespace uptier::edge
