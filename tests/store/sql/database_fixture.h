// The fixture that holds a database of one table, on SQLite or on PostgreSQL as test_database.h
// chooses.

#pragma once

#include <memory>
#include <string>

#include "store/sql/postgres_database.h"
#include "store/sql/sqlite_database.h"
#include "tests/support/matchers.h"
#include "tests/support/store/test_database.h"
#include "tests/support/test_folder.h"

namespace uptier {

class DatabaseTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(db->RunScript("CREATE TABLE t (n INTEGER, s TEXT, b BLOB)")); }

  std::unique_ptr<Database> Connect() const {
    if (!url.empty()) return OpenPostgres(url).value();
    return SqliteDatabase::Open(folder.path() / "db", Database::Mode::kCreate).value();
  }

  absl::Status AddRow() const { return db->Run("INSERT INTO t (n) VALUES (1)", {}); }
  int64_t Rows() const { return db->QueryInt("SELECT count(*) FROM t").value(); }

  const std::string url = NewTestDatabase();
  const TestFolder folder;
  const std::unique_ptr<Database> db = Connect();
};

}  // namespace uptier
