#include "service/backup/backup.h"

#include "service/config/config_file.h"
#include "store/sql/sqlite_database.h"
#include "tests/service/backup/backup_fixture.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(BackupTest, HoldsEveryFileThatTheServiceNeeds) {
  service.config.source = service.Write("uptier.toml", "# Ours.");
  service.config.record_folder = scratch.path() / "recordings";
  service.Start();
  ASSERT_OK(MakeFolder(state.feeds(), Access::kOwner));
  ASSERT_OK(WriteFile(state.feeds() / "copy", "a feed", Access::kOwner));
  ASSERT_OK(BackUp(backup));
  using std::filesystem::perms;
  EXPECT_EQ(status(backup).permissions(), perms::owner_read | perms::owner_write);

  const StateFolder folder = {scratch.path() / "unpacked"};
  ASSERT_OK(UnpackBackup(backup, folder));
  const Config config = ReadConfig(ConfigFileIn(folder)).value();
  EXPECT_THAT(config.files.pops, StartsWith(folder.root));
  EXPECT_THAT(config.files.ranges, ElementsAre(HasSubstr(folder.root)));
  EXPECT_EQ(ReadFile(config.files.pops).value(), kTestFleet);
  EXPECT_EQ(config.database, "");
  EXPECT_EQ(config.record_folder, "");
  EXPECT_EQ(ReadFile(folder.restored_config() / "original.toml").value(), "# Ours.");
  EXPECT_EQ(ReadFile(folder.feeds() / "copy").value(), "a feed");
  EXPECT_ERROR(UnpackBackup(folder.database(), {scratch.path() / "again"}), "not a backup");
}

TEST_F(BackupTest, ReplacesOnlyAnEmptyFileOrABackup) {
  service.Start();
  ASSERT_OK(WriteFile(backup, "", Access::kOwner));
  ASSERT_OK(BackUp(backup));
  ASSERT_OK(BackUp(backup));
  EXPECT_ERROR(BackUp(service.config.files.pops), "left alone");
  EXPECT_EQ(ReadFile(service.config.files.pops).value(), kTestFleet);
}

TEST_F(BackupTest, AFailedBackupKeepsTheEarlierOne) {
  service.Start();
  ASSERT_OK(BackUp(backup));
  const std::string earlier = ReadFile(backup).value();
  service.Ok("PUT /v1/drains/FRA");
  EXPECT_ERROR(BackUp(backup, BadInput("a bad draft")), "a bad draft");
  service.Write("pops.csv", "pop,lat,lon\nA,95,0\n");
  EXPECT_ERROR(BackUp(backup), "could not start again");
  EXPECT_TRUE(ReadFile(backup).value() == earlier);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST_F(BackupTest, ADamagedOrNewerBackupIsNotUnpacked) {
  service.Start();
  for (const auto& [change, words] : {
           std::pair("UPDATE backup_files SET data = 'x' WHERE name LIKE '%pops.csv'", "pops.csv"),
           {"UPDATE audit SET actor = 'servicf'", "checksum"},
           {"DELETE FROM meta WHERE key = 'backup_sha256'", "checksum"},
           {"UPDATE meta SET value = '1' WHERE key = 'backup_format'", "checksum"},
           {"UPDATE meta SET value = '3' WHERE key = 'backup_format'", "upgrade uptier"},
       }) {
    ASSERT_OK(BackUp(backup));
    ASSERT_OK(SqliteDatabase::Open(backup, Database::Mode::kExisting).value()->RunScript(change));
    EXPECT_ERROR(UnpackBackup(backup, {ScratchFolder::MakeIn(scratch.path()).value().path()}),
                 words);
  }
}

TEST_F(BackupTest, OneOfFormat1StillHasItsFilesChecked) {
  service.Start();
  for (const char* change :
       {"UPDATE backup_files SET data = 'x' WHERE name LIKE '%pops.csv'",
        "UPDATE backup_files SET name = 'config/../../x' WHERE name LIKE '%pops.csv'"}) {
    ASSERT_OK(BackUp(backup));
    DamageAsFormat1(change);
    EXPECT_ERROR(UnpackBackup(backup, {ScratchFolder::MakeIn(scratch.path()).value().path()}),
                 "damaged, at");
  }
  EXPECT_FALSE(Exists(scratch.path() / "x"));
}

TEST_F(BackupTest, AnEmptiedOrDeletedDatabaseNeitherStartsNorIsBackedUp) {
  service.config.database.clear();
  service.Start();
  ASSERT_OK(BackUp(backup));
  service.Stop();
  std::filesystem::resize_file(state.database(), 0);
  EXPECT_ERROR(Store::Open(state.root, Database::Mode::kCreate), "uptier restore");
  EXPECT_ERROR(BackUp(backup), "emptied");
  std::filesystem::remove(state.database());
  EXPECT_ERROR(Store::Open(state.root, Database::Mode::kCreate), "deleted");
}

}  // namespace
}  // namespace uptier
