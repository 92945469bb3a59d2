#include "store/schema.h"

#include <memory>
#include <span>
#include <string>

#include "store/blobs.h"
#include "store/sql/sqlite_database.h"
#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

class SchemaTest : public TablesTest {
 protected:
  std::unique_ptr<Database> Open(const std::string& name) const {
    return SqliteDatabase::Open(scratch.path() / name, Database::Mode::kCreate).value();
  }
};

TEST_F(SchemaTest, AMigrationBacksUpFirst) {
  const char* const steps[] = {"CREATE TABLE t (a); INSERT INTO t VALUES (1)",
                               "UPDATE t SET a = 2"};
  const auto file = Open("db");
  ASSERT_OK(Migrate(*file, std::span(steps).first(1)));
  ASSERT_OK(Migrate(*file, steps));
  EXPECT_EQ(file->QueryInt("SELECT a FROM t").value(), 2);
  EXPECT_EQ(Open("db.before-v2")->QueryInt("SELECT a FROM t").value(), 1);
  EXPECT_ERROR(Migrate(*file, std::span(steps).first(1)), "upgrade uptier");
}

TEST_F(SchemaTest, AFailedMigrationChangesNothing) {
  const char* const steps[] = {"CREATE TABLE t (a); INSERT INTO t VALUES (1)",
                               "UPDATE t SET a = 2; NONSENSE"};
  const auto file = Open("db");
  ASSERT_OK(Migrate(*file, std::span(steps).first(1)));
  EXPECT_ERROR(Migrate(*file, steps), "syntax error");
  EXPECT_EQ(file->QueryInt("SELECT a FROM t").value(), 1);
  EXPECT_EQ(file->QueryInt("PRAGMA user_version").value(), 1);
}

TEST_F(SchemaTest, ACopyReplacesTheStateButLeavesOutWhatOnlyReplicasUse) {
  const auto copy = Open("copy");
  ASSERT_OK(Migrate(*copy));
  const Blob blob = {"first", std::string("\0\xFF", 2)};
  const std::string digest = PutBlob(*store, blob).value();
  ASSERT_OK(PutFeedFile(*db, "aws.json", "{}"));
  ASSERT_OK(CopyState(*db, *copy));
  EXPECT_EQ(StateId(*copy).value(), StateId(*db).value());
  EXPECT_EQ(GetBlob(*copy, digest).value(), blob);
  EXPECT_EQ(GetFeedFile(*copy, "aws.json").value(), "");
}

}  // namespace
}  // namespace uptier
