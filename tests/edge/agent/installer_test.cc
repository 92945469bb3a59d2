#include "edge/agent/installer.h"

#include <algorithm>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/os/files.h"
#include "tests/edge/agent/fake_cache.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"
#include "tests/support/simulated_clock.h"

namespace uptier::edge {
namespace {

class InstallerTest : public testing::Test {
 protected:
  absl::StatusOr<bool> Install(int generation) {
    Warnings warnings;
    return installer.Install(
        HeldPlanOf(kFleetText + SiteText("shop", absl::StrCat("generation: ", generation))),
        warnings);
  }

  Path Link() const { return read_symlink(scratch.path() / "nginx"); }

  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  SimulatedClock clock;
  FakeCache* const cache = new FakeCache;
  Installer installer{
      {.pop = "FRA", .node = "fra-1", .state = scratch.path()}, clock, OnlyCache(cache)};
};

TEST_F(InstallerTest, TheSamePlanRepairsItsFilesWithNoReload) {
  EXPECT_TRUE(Install(1).value());
  const Path file = scratch.path() / "nginx/http.conf";
  const std::string text = ReadFile(file).value();
  ASSERT_OK(WriteFile(file, "edited", Access::kOwner));
  EXPECT_FALSE(Install(1).value());
  EXPECT_EQ(ReadFile(file).value(), text);
  EXPECT_EQ(cache->reloads, 1);
}

TEST_F(InstallerTest, AReloadThatIsNeverConfirmedIsRolledBackAndFollowedByAnother) {
  ASSERT_OK(Install(1));
  const Path good = Link();
  cache->ignores_reloads = true;
  EXPECT_TRUE(absl::IsDeadlineExceeded(Install(2).status()));
  EXPECT_EQ(Link(), good);
  EXPECT_EQ(cache->reloads, 3);
  EXPECT_FALSE(installer.IsRunning());
}

TEST_F(InstallerTest, NewFilesStayLinkedForACacheThatIsNotRunning) {
  ASSERT_OK(Install(1));
  const Path before = Link();
  cache->whole = absl::UnavailableError("stopped");
  EXPECT_TRUE(absl::IsUnavailable(Install(2).status()));
  EXPECT_NE(Link(), before);
}

TEST_F(InstallerTest, KeepsOnlyTheLastTwoVersions) {
  for (int generation = 1; generation < 5; ++generation) ASSERT_OK(Install(generation));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(scratch.path() / "versions")),
            2);
}

TEST_F(InstallerTest, InstallsNothingWhileAnotherInstallerHasTheLock) {
  const FileLock other = FileLock::Take(scratch.path() / "install.lock").value();
  EXPECT_TRUE(absl::IsAlreadyExists(Install(1).status()));
  EXPECT_EQ(cache->reloads, 0);
}

}  // namespace
}  // namespace uptier::edge
