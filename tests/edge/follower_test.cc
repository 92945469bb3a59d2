#include "edge/follower.h"

#include <string>
#include <utility>

#include "absl/synchronization/notification.h"
#include "tests/edge/fake_upstream.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::ElementsAre;

// Follows `servers` until the first update, and returns the plan as of that update.
HeldPlan FirstFollowed(const std::string& servers, HeldPlan saved = {}) {
  HeldPlan first;
  absl::Notification updated;
  Follower follower({servers}, "FRA", Follower::Scope::kSites, std::move(saved),
                    [&](const Follower::Update& update) {
                      if (!updated.HasBeenNotified()) {
                        first = update.plan;
                        updated.Notify();
                      }
                      return absl::OkStatus();
                    });
  EXPECT_TRUE(updated.WaitForNotificationWithTimeout(kHangTimeout));
  follower.Stop();
  return first;
}

TEST(Follower, AppliesAnUpdateOnlyOnceAllItsChunksHaveCome) {
  FakeUpstream service({"plan_version: 1 " + SiteText("a", ""),
                        "plan_version: 1 complete: true " + SiteText("b", "")});
  EXPECT_EQ(FirstFollowed(service.address()).sites.size(), 2);
}

TEST(Follower, ResumesFromTheVersionThatItHolds) {
  FakeUpstream service({"plan_version: 1 complete: true", "plan_version: 2 complete: true"});
  EXPECT_EQ(FirstFollowed(service.address(), {.version = 1}).version, 2);
}

TEST(Follower, DropsAPartialUpdateWhenItTurnsToAnotherReplica) {
  FakeUpstream failing({"plan_version: 1 " + SiteText("a", "")}, {grpc::UNAVAILABLE, ""});
  FakeUpstream sound({"plan_version: 1 complete: true " + SiteText("b", "")});
  EXPECT_THAT(FirstFollowed(failing.address() + "," + sound.address()).sites,
              ElementsAre(testing::Key("b.example")));
}

TEST(Follower, KeepsItsPlanIfAServiceWithANewStateLacksMostSites) {
  FakeUpstream emptied({"plan_version: 1 state_id: 'new' snapshot: true complete: true"});
  Follower follower({emptied.address()}, "FRA", Follower::Scope::kSites,
                    HeldPlanOf("state_id: 'old' " + SiteText("a", "")),
                    [](const Follower::Update&) { return absl::OkStatus(); });
  ASSERT_TRUE(emptied.watched_again.WaitForNotificationWithTimeout(kHangTimeout));
  EXPECT_EQ(follower.Stop().sites.size(), 1);
}

}  // namespace
}  // namespace uptier::edge
