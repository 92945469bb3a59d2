#include "service/backup/restore.h"

#include <functional>

#include "service/app/service.h"
#include "service/config/config_file.h"
#include "tests/service/backup/backup_fixture.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

// A clock on which other work happens while its user sleeps.
class BusyClock final : public Clock {
 public:
  BusyClock(Clock& clock, std::function<void()> work) : clock_(clock), work_(std::move(work)) {}

  absl::Time Now() const override { return clock_.Now(); }

  bool Sleep(absl::Duration duration, const absl::Notification& stop) override {
    work_();
    return clock_.Sleep(duration, stop);
  }

 private:
  Clock& clock_;
  const std::function<void()> work_;
};

class RestoreTest : public BackupTest {
 protected:
  // Starts the service, and backs it up while FRA is drained. Afterwards ORD is drained too.
  void StartAndBackUp() {
    service.Start();
    service.Ok("PUT /v1/drains/FRA");
    service.Ok("PUT /v1/zones/shop/origins/a.example",
               R"({"members": [{"name": "192.0.2.7"}, {"name": "192.0.2.8", "standby": true}]})");
    ASSERT_OK(BackUp(backup));
    service.Ok("PUT /v1/drains/ORD");
  }

  // Restores over the running service, in whichever store it has.
  absl::StatusOr<bool> RestoreLive(bool replace) {
    BusyClock waiting(clock, [&] { service.service().AdoptStagedRestore().IgnoreError(); });
    absl::StatusOr<bool> running =
        Restore(backup, state, service.config.database, replace, waiting);
    service.Pass(service.config.lease, absl::Minutes(1));
    return running;
  }

  std::vector<std::string> Drained() { return service.Get("/v1/status").Each("/drained"); }

  // Returns how many databases have been moved or copied aside.
  int DatabasesAside() {
    int count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(state.root)) {
      if (entry.path().filename() == "state.db" && entry.path() != state.database()) ++count;
    }
    return count;
  }
};

TEST_F(RestoreTest, ABackupStartsAgainInANewFolderWithNothingElse) {
  StartAndBackUp();
  service.Stop();
  std::filesystem::remove_all(state.root.parent_path());
  const StateFolder fresh = {scratch.path() / "fresh"};
  EXPECT_FALSE(Restore(backup, fresh, "", /*replace=*/false, clock).value());
  service.config = ReadConfig(ConfigFileIn(fresh)).value();
  service.Start();
  EXPECT_THAT(Drained(), ElementsAre("FRA"));
  EXPECT_THAT(service.Tiers("198.18.0.1"), StartsWith("range IAD"));
}

TEST_F(RestoreTest, ARunningServiceGoesBackInANewVersionAndKeepsItsOldStateAside) {
  StartAndBackUp();
  const uint64_t version = service.service().plan()->version();
  EXPECT_ERROR(RestoreLive(/*replace=*/false), "--force");
  EXPECT_THAT(Drained(), ElementsAre("FRA", "ORD"));
  EXPECT_TRUE(RestoreLive(/*replace=*/true).value());
  EXPECT_THAT(Drained(), ElementsAre("FRA"));
  EXPECT_GT(service.service().plan()->version(), version);
  EXPECT_EQ(DatabasesAside(), 1);
  service.Ok("PUT /v1/drains/SIN");
}

TEST_F(RestoreTest, AnOriginThatHasFailedOverSinceStaysOnItsStandby) {
  StartAndBackUp();
  service.Ok("POST /v1/zones/shop/origins/a.example/switch?to=standby");
  ASSERT_OK(RestoreLive(/*replace=*/true));
  EXPECT_THAT(Drained(), ElementsAre("FRA"));
  EXPECT_EQ(service.Get("/v1/zones/shop/origins/a.example")["/result/on_standby"], "true");
}

TEST_F(RestoreTest, ADamagedDatabaseIsMovedAsideUnopened) {
  service.config.database.clear();
  StartAndBackUp();
  service.Stop();
  ASSERT_OK(WriteFile(state.database(), "garbage", Access::kOwner));
  EXPECT_FALSE(Restore(backup, state, "", /*replace=*/true, clock).value());
  service.Start();
  EXPECT_THAT(Drained(), ElementsAre("FRA"));
  EXPECT_EQ(DatabasesAside(), 1);
}

TEST_F(RestoreTest, AServiceThatRefusesOrIgnoresTheBackupIsReported) {
  service.config.database.clear();
  StartAndBackUp();
  BusyClock refusing(clock, [&] { FinishRestore(state, BadInput("no room")); });
  EXPECT_ERROR(Restore(backup, state, "", /*replace=*/true, refusing), "no room");
  EXPECT_TRUE(
      absl::IsDeadlineExceeded(Restore(backup, state, "", /*replace=*/true, clock).status()));
}

TEST_F(RestoreTest, AReplicasFolderNeedsItsDatabaseNamed) {
  const StateFolder replica = {scratch.path()};
  ASSERT_OK(WriteFile(replica.database_url(), "a URL", Access::kOwner));
  EXPECT_ERROR(Restore(backup, replica, "", /*replace=*/true, clock), "--database");
}

TEST_F(RestoreTest, ADamagedBackupIsRefusedBeforeAnythingChanges) {
  StartAndBackUp();
  for (const char* change : {"UPDATE blobs SET data = 'x'", "UPDATE origins SET record = 'x'"}) {
    ASSERT_OK(BackUp(backup));
    DamageAsFormat1(change);
    EXPECT_ERROR(RestoreLive(/*replace=*/true), "nothing was changed");
  }
  service.Start();
  EXPECT_THAT(Drained(), ElementsAre("FRA", "ORD"));
  EXPECT_EQ(DatabasesAside(), 0);
}

TEST_F(RestoreTest, ARunningServicesFilesDoNotCountAsShrunkAfterIt) {
  service.config.files.nodes = service.Write(
      "nodes.csv", "pop,address\nFRA,10.0.0.1\nFRA,10.0.0.2\nORD,10.0.0.3\nORD,10.0.0.4\n");
  StartAndBackUp();
  for (const char* rows : {"FRA,10.0.0.1\nORD,10.0.0.3\n", "FRA,10.0.0.1\n"}) {
    service.Write("nodes.csv", absl::StrCat("pop,address\n", rows));
    ASSERT_OK(service.Reload());
  }
  ASSERT_OK(RestoreLive(/*replace=*/true));
  EXPECT_EQ(service.service().reload_error(), "");
}

}  // namespace
}  // namespace uptier
