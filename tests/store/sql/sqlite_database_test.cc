#include "store/sql/sqlite_database.h"

#include <filesystem>
#include <string>

#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

TEST(SqliteDatabase, AFileAndItsCopyAreReadableOnlyByTheirOwner) {
  const TestFolder folder;
  const auto db = SqliteDatabase::Open(folder.path() / "db", Database::Mode::kCreate).value();
  ASSERT_OK(db->SetSchemaVersion(2));
  ASSERT_OK(db->CopyTo(folder.path() / "copy"));
  for (const Path& path : {folder.path() / "db", folder.path() / "copy"}) {
    EXPECT_EQ(static_cast<int>(std::filesystem::status(path).permissions()), 0600) << path;
    EXPECT_EQ(
        SqliteDatabase::Open(path, Database::Mode::kExisting).value()->SchemaVersion().value(), 2);
  }
}

TEST(SqliteDatabase, TellsAMissingFileADamagedOneAndAFullDiskApart) {
  const TestFolder folder;
  const Path path = folder.path() / "db";
  EXPECT_TRUE(absl::IsNotFound(SqliteDatabase::Open(path, Database::Mode::kExisting).status()));
  const Path damaged = folder.Write("damaged", std::string(4096, 'x'));
  EXPECT_TRUE(absl::IsDataLoss(SqliteDatabase::Open(damaged, Database::Mode::kExisting).status()));
  const absl::Status full = SqliteDatabase::Open(path, Database::Mode::kCreate)
                                .value()
                                ->RunScript("PRAGMA max_page_count = 1; CREATE TABLE t (a)");
  EXPECT_TRUE(absl::IsUnavailable(full));
  EXPECT_ERROR(full, "full");
}

}  // namespace
}  // namespace uptier
