#include "store/sql/postgres_database.h"

#include <string>

#include "tests/store/sql/database_fixture.h"
#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(CheckDatabaseUrl, TakesOnlyAUrlAndNeverQuotesAPassword) {
  ASSERT_OK(CheckDatabaseUrl("postgres://user@db.example/name"));
  for (const char* text : {"password=synthetic", "postgresql://user:synthetic%zz@db.example/"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(CheckDatabaseUrl(text))) << text;
    EXPECT_THAT(ErrorOf(CheckDatabaseUrl(text)), testing::Not(testing::HasSubstr("synthetic")));
  }
}

TEST(OpenPostgres, NamesAServerThatIsDownButNotThePassword) {
  const BoundPort closed;
  const std::string server = closed.endpoint().ToString();
  const absl::Status status = OpenPostgres("postgresql://user:synthetic@" + server).status();
  EXPECT_TRUE(absl::IsUnavailable(status));
  EXPECT_ERROR(status, server);
  EXPECT_THAT(ErrorOf(status), testing::Not(testing::HasSubstr("synthetic")));
}

class PostgresTest : public DatabaseTest {
 protected:
  void SetUp() override {
    if (url.empty()) GTEST_SKIP() << "sql_test_on_postgresql runs this";
    DatabaseTest::SetUp();
  }
};

TEST_F(PostgresTest, OnlyAWriterIsCutOffForPausing) {
  int64_t limit_ms = -1;
  const auto read_limit = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(limit_ms, db->QueryInt("SELECT CAST(setting AS BIGINT) FROM pg_settings WHERE "
                                            "name = 'idle_in_transaction_session_timeout'"));
    return absl::OkStatus();
  };
  ASSERT_OK(db->Snapshot(read_limit));
  EXPECT_EQ(limit_ms, 0);
  ASSERT_OK(db->Transaction(read_limit));
  EXPECT_EQ(absl::Milliseconds(limit_ms), kLongestWriterPause);
}

TEST_F(PostgresTest, ATransactionThatIgnoresAFailedStatementFails) {
  EXPECT_TRUE(absl::IsUnavailable(db->Transaction([&] {
    db->Run("DELETE FROM missing", {}).IgnoreError();
    return absl::OkStatus();
  })));
}

TEST_F(PostgresTest, ReconnectsButNeverInsideATransaction) {
  EXPECT_TRUE(absl::IsUnavailable(db->Transaction([&] {
    db->Run("SELECT pg_terminate_backend(pg_backend_pid())", {}).IgnoreError();
    return AddRow();
  })));
  EXPECT_EQ(Rows(), 0);
}

TEST_F(PostgresTest, TextThatCannotBeStoredIsTheRequestsFault) {
  EXPECT_TRUE(
      absl::IsInvalidArgument(db->Run("INSERT INTO t (s) VALUES (?)", {string_view("a\0b", 3)})));
}

}  // namespace
}  // namespace uptier
