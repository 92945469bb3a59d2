#include "service/api/caller.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

// Returns the names of the checks that `caller` passes.
std::string ChecksPassedBy(const Caller& caller) {
  return absl::StrCat(caller.RequireOperator().ok() ? "operator " : "",
                      caller.RequireZone("SHOP").ok() ? "shop " : "",
                      caller.ZoneOrOwn("").ok() ? "own " : "",
                      caller.RequireReporter().ok() ? "reporter " : "",
                      caller.RequireReader().ok() ? "reader" : "");
}

TEST(Caller, EachRolePassesOnlyItsOwnChecks) {
  EXPECT_EQ(ChecksPassedBy({Role::kOperator, "", "a"}), "operator shop own reporter reader");
  EXPECT_EQ(ChecksPassedBy({Role::kZone, "shop", "a"}), "shop own reader");
  EXPECT_EQ(ChecksPassedBy({Role::kZone, "blog", "a"}), "own reader");
  EXPECT_EQ(ChecksPassedBy({Role::kPop, "shop", "a"}), "reporter reader");
  EXPECT_EQ(ChecksPassedBy({Role::kPop}), "reader");
  EXPECT_EQ(ChecksPassedBy({Role::kWitness, "shop", "a"}), "");
  EXPECT_EQ(ChecksPassedBy({Role::kContour, "shop", "a"}), "");
}

TEST(Caller, OnlyAnAnonymousCallerIsAskedToAuthenticate) {
  EXPECT_TRUE(absl::IsUnauthenticated(Caller{Role::kPop}.RequireOperator()));
  EXPECT_TRUE(absl::IsPermissionDenied(Caller{Role::kPop, "FRA", "a"}.RequireOperator()));
}

}  // namespace
}  // namespace uptier
