#include "store/sql/database.h"

#include <string>
#include <vector>

#include "tests/store/sql/database_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST_F(DatabaseTest, KeepsNumbersTextAndBytesAndReadsNullAsEmpty) {
  const std::string bytes("\0\xFF", 2);
  ASSERT_OK(db->Run("INSERT INTO t VALUES (?, ?, ?)", {-5'000'000'000, "it's é?", Bytes{bytes}}));
  ASSERT_OK(db->Run("INSERT INTO t VALUES (NULL, NULL, NULL)", {}));
  std::vector<std::string> rows;
  ASSERT_OK(db->Query("SELECT n, s, b FROM t", {}, [&](const Row& row) {
    rows.push_back(absl::StrCat(row.Int(0), "|", row.Text(1), "|", row.Text(2)));
  }));
  EXPECT_EQ(rows, (std::vector<std::string>{"-5000000000|it's é?|" + bytes, "0||"}));
}

TEST_F(DatabaseTest, ANumberedParameterMayBeUsedTwice) {
  EXPECT_EQ(db->QueryInt("SELECT ?2 * ?2 - ?1", {1, 3}).value(), 8);
}

TEST_F(DatabaseTest, ATransactionIsAllOrNothing) {
  EXPECT_TRUE(IsStoreFault(db->Transaction([&] {
    RETURN_IF_ERROR(AddRow());
    return db->Run("DELETE FROM missing", {});
  })));
  EXPECT_EQ(Rows(), 0);
  ASSERT_OK(db->Transaction([&] { return AddRow(); }));
  EXPECT_EQ(Connect()->QueryInt("SELECT count(*) FROM t").value(), 1);
}

TEST_F(DatabaseTest, TablesWithNoSchemaVersionAreAnotherPrograms) {
  EXPECT_ERROR(db->SchemaVersion(), "not uptier's");
  ASSERT_OK(db->SetSchemaVersion(2));
  EXPECT_EQ(Connect()->SchemaVersion().value(), 2);
}

}  // namespace
}  // namespace uptier
