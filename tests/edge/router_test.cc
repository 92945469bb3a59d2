#include "edge/router.h"

#include <memory>

#include "absl/strings/str_join.h"
#include "base/os/files.h"
#include "tests/edge/fake_upstream.h"
#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier::edge {
namespace {

class RouterTest : public testing::Test {
 protected:
  std::unique_ptr<Router> Start(const FakeUpstream& service) const {
    return Router::Start({{service.address()}, "FRA", file}).value();
  }

  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const Path file = scratch.path() / "plan";
  FakeUpstream unavailable{{}, {grpc::UNAVAILABLE, "stopping"}};
};

TEST_F(RouterTest, FollowsTheServiceAndStartsFromItsSavedPlanWithoutIt) {
  FakeUpstream service({R"(plan_version: 1 snapshot: true complete: true fleet { pop: "FRA" }
                                 origins { id: "any" route: ["AMS", "origin"] })"});
  for (const FakeUpstream* upstream : {&service, &unavailable}) {
    const std::unique_ptr<Router> router = Start(*upstream);
    Router::Reader reader(*router);
    ASSERT_TRUE(router->WaitForPlan(kHangTimeout));
    EXPECT_EQ(absl::StrJoin(reader.Route("shop", Ip("192.0.2.1")), " "), "AMS");
  }
}

TEST_F(RouterTest, WithNoUsablePlanEveryRouteGoesToTheOrigin) {
  ASSERT_OK(WriteFile(file, "damaged", Access::kOwner));
  const std::unique_ptr<Router> router = Start(unavailable);
  EXPECT_FALSE(router->WaitForPlan(absl::ZeroDuration()));
  EXPECT_TRUE(Router::Reader(*router).Route("shop", Ip("192.0.2.1")).empty());
  EXPECT_TRUE(absl::IsUnavailable(router->status()));
}

TEST_F(RouterTest, NeedsAPop) { EXPECT_ERROR(Router::Start({{unavailable.address()}}), "PoP"); }

}  // namespace
}  // namespace uptier::edge
