#include "store/store.h"

#include <string>

#include "store/sql/sqlite_database.h"
#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using StoreTest = TablesTest;

TEST(Store, RefusesAMissingDatabaseAndAnotherProgramsOne) {
  const TestFolder folder;
  EXPECT_TRUE(absl::IsNotFound(Store::Open(folder.path(), Database::Mode::kExisting).status()));
  ASSERT_OK(SqliteDatabase::Open(folder.path() / "state.db", Database::Mode::kCreate)
                .value()
                ->RunScript("CREATE TABLE theirs (a)"));
  EXPECT_ERROR(Store::Open(folder.path(), Database::Mode::kCreate), "not uptier's");
}

TEST_F(StoreTest, AFailedWriteLeavesNothing) {
  EXPECT_ERROR(store->Write([](Database& writer) {
    RETURN_IF_ERROR(SetMeta(writer, "key", "value"));
    return BadInput("changed my mind");
  }),
               "changed my mind");
  EXPECT_EQ(store->Read([](Database& reader) { return GetMeta(reader, "key"); }).value(), "");
}

TEST_F(StoreTest, AReaderNeitherWaitsForAWriteNorSeesItEarly) {
  const std::string id = StateId(*db).value();
  ASSERT_OK(store->Write([&](Database& writer) {
    RETURN_IF_ERROR(SetMeta(writer, "state_id", "new"));
    EXPECT_EQ(store->Read(StateId).value(), id);
    return absl::OkStatus();
  }));
  EXPECT_EQ(store->Read(StateId).value(), "new");
}

TEST_F(SharedTablesTest, AFolderThatHoldsAStateIsNotBoundToAnEmptyDatabase) {
  EXPECT_ERROR(BindToPostgres({scratch.path()}, NewTestDatabase()), "empty now");
  scratch.Write("database-url", NewTestDatabase());
  EXPECT_ERROR(Store::Open(scratch.path(), Database::Mode::kCreate), "empty now");
}

}  // namespace
}  // namespace uptier
