#include "edge/agent/reconciler.h"

#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/os/files.h"
#include "base/os/log.h"
#include "tests/edge/agent/fake_cache.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"
#include "tests/support/simulated_clock.h"

namespace uptier::edge {
namespace {

class ReconcilerTest : public testing::Test {
 protected:
  ReconcilerTest() {
    SetLogLevel("off");
    Publish(kFleetText + SiteText("shop", "via: 'SIN'") + SiteText("blog", "via: 'SIN'"));
    Pass(absl::Minutes(1));
    cache->reloads = 0;
  }

  void Publish(const std::string& update) {
    const uint64_t version = plan_.version + 1;
    plan_.Apply(FromText(update));
    plan_.version = version;
    offered_ = std::make_shared<const HeldPlan>(plan_);
  }

  void Pass(absl::Duration duration) {
    for (const absl::Time end = clock_.Now() + duration; clock_.Now() < end;
         clock_.Advance(absl::Seconds(1)))
      reconciler.Reconcile(offered_);
  }

  void Toggle(absl::Duration duration) {
    for (int i = 0; i < duration / absl::Seconds(7); ++i) {
      Publish(SiteText("shop", i % 2 == 0 ? "via: 'HKG'" : "via: 'SIN'"));
      Pass(absl::Seconds(7));
    }
  }

  bool Applied() const { return reconciler.report().applied_version() == plan_.version; }
  Path BypassMark() const { return config_.bypass_mark(); }
  Path Link() const { return read_symlink(scratch_.path() / "nginx"); }

 private:
  const ScratchFolder scratch_ = ScratchFolder::MakeIn(testing::TempDir()).value();
  const AgentConfig config_ = {.pop = "FRA", .node = "fra-1", .state = scratch_.path()};
  SimulatedClock clock_;
  HeldPlan plan_;
  std::shared_ptr<const HeldPlan> offered_;

 protected:
  FakeCache* const cache = new FakeCache;
  Installer installer{config_, clock_, OnlyCache(cache)};
  Reconciler reconciler{config_, installer, clock_};
};

TEST_F(ReconcilerTest, ABurstOfChangesIsOneReload) {
  for (int i = 0; i < 2; ++i) {
    Publish(SiteText(absl::StrCat("new", i), ""));
    Pass(absl::Seconds(1));
  }
  EXPECT_FALSE(Applied());
  Pass(absl::Seconds(5));
  EXPECT_TRUE(Applied());
  Publish(SiteText("shop", "via: 'SIN'"));
  Pass(absl::Minutes(5));
  EXPECT_TRUE(Applied());
  EXPECT_EQ(cache->reloads, 1);
}

TEST_F(ReconcilerTest, AZoneThatTogglesIsSlowedToFourReloadsAnHour) {
  Toggle(absl::Hours(1));
  cache->reloads = 0;
  Toggle(absl::Hours(2));
  EXPECT_THAT(cache->reloads, testing::AllOf(testing::Ge(6), testing::Le(8)));

  Pass(absl::Hours(2));
  for (const char* via : {"via: ['SIN', 'HKG']", "via: ['HKG', 'SIN']"}) {
    Publish(SiteText("shop", via));
    Pass(absl::Seconds(21));
    EXPECT_TRUE(Applied()) << "it has been forgiven";
  }
}

TEST_F(ReconcilerTest, AZoneThatTogglesHoldsUpNobodyElse) {
  Toggle(absl::Hours(1));
  for (const std::string& update :
       {SiteText("blog", "via: 'HKG'"),
        absl::StrReplaceAll(kFleetText, {{"100.3", "100.4"}}) + SiteText("shop", "")}) {
    Publish(update);
    Pass(absl::Seconds(21));
    EXPECT_TRUE(Applied()) << update;
  }
  Publish(SiteText("shop", "generation: 7"));
  Pass(absl::Seconds(126));
  EXPECT_TRUE(Applied()) << "its own purge waits two minutes at most";
}

TEST_F(ReconcilerTest, FilesThatFailAreNeverLinkedAndAreTriedAgainSlowly) {
  const Path good = Link();
  cache->alone = BadInput("bad alone");
  Publish(SiteText("shop", "via: 'HKG'"));
  Pass(absl::Minutes(1));
  EXPECT_EQ(cache->reloads, 0);
  EXPECT_EQ(reconciler.report().error(), "bad alone");

  cache->alone = absl::OkStatus();
  cache->whole = BadInput("bad together");
  Pass(absl::Hours(1));
  EXPECT_EQ(Link(), good);
  EXPECT_LE(cache->reloads, 10);
  EXPECT_FALSE(Applied());

  cache->whole = absl::OkStatus();
  Pass(absl::Minutes(9));
  EXPECT_TRUE(Applied());
  EXPECT_NE(Link(), good);
}

TEST_F(ReconcilerTest, ACacheThatHasGoneBackIsReloaded) {
  cache->running = "older";
  Pass(absl::Seconds(7));
  EXPECT_EQ(cache->reloads, 1);
}

TEST_F(ReconcilerTest, ABypassIsInstalledAtOnceAndReported) {
  ASSERT_OK(WriteFile(BypassMark(), "", Access::kOwner));
  Pass(absl::Seconds(1));
  EXPECT_EQ(cache->reloads, 1);
  EXPECT_TRUE(reconciler.report().bypassed());
}

TEST_F(ReconcilerTest, ReportsAFaultThatLastsAndWarningsThatNeedNoReload) {
  cache->fault = "a bad disk";
  cache->warnings.notes = {"a line is missing"};
  Pass(absl::Seconds(2));
  EXPECT_EQ(reconciler.report().fault(), "");
  EXPECT_EQ(reconciler.report().warning(), "a line is missing");
  Pass(absl::Seconds(2));
  EXPECT_EQ(reconciler.report().fault(), "a bad disk");
  cache->fault = "";
  Pass(absl::Seconds(2));
  EXPECT_EQ(reconciler.report().fault(), "");
  EXPECT_EQ(cache->reloads, 0);
}

TEST_F(ReconcilerTest, AModuleCostsOneReloadToAddOrRemoveAndNoneBetween) {
  cache->has_module = true;
  Pass(absl::Seconds(3));
  EXPECT_TRUE(reconciler.report().has_module());
  Toggle(absl::Minutes(5));
  EXPECT_EQ(cache->reloads, 1);
  cache->has_module = false;
  Pass(absl::Seconds(4));
  EXPECT_FALSE(reconciler.report().has_module());
  EXPECT_EQ(cache->reloads, 2);
}

}  // namespace
}  // namespace uptier::edge
