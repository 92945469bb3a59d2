#include "store/store.h"

#include "store/codec/codec.h"
#include "store/schema.h"
#include "store/sql/sqlite_database.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

class StoreTest : public testing::Test {
 protected:
  std::unique_ptr<Database> Open(const std::string& name) const {
    return SqliteDatabase::Open(scratch.path() / name, Database::Mode::kCreate).value();
  }

  ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
};

TEST_F(StoreTest, AMigrationBacksUpFirst) {
  const char* const steps[] = {"CREATE TABLE t (a); INSERT INTO t VALUES (1)",
                               "UPDATE t SET a = 2"};
  const auto db = Open("db");
  ASSERT_OK(Migrate(*db, std::span(steps).first(1)));
  ASSERT_OK(Migrate(*db, steps));
  EXPECT_EQ(db->QueryInt("SELECT a FROM t").value(), 2);
  EXPECT_EQ(Open("db.before-v2")->QueryInt("SELECT a FROM t").value(), 1);
  EXPECT_ERROR(Migrate(*db, std::span(steps).first(1)), "upgrade uptier");
}

TEST_F(StoreTest, AFailedMigrationChangesNothing) {
  const char* const steps[] = {"CREATE TABLE t (a); INSERT INTO t VALUES (1)",
                               "UPDATE t SET a = 2; NONSENSE"};
  const auto db = Open("db");
  ASSERT_OK(Migrate(*db, std::span(steps).first(1)));
  EXPECT_ERROR(Migrate(*db, steps), "syntax error");
  EXPECT_EQ(db->QueryInt("SELECT a FROM t").value(), 1);
  EXPECT_EQ(db->QueryInt("PRAGMA user_version").value(), 1);
}

TEST_F(StoreTest, RefusesAnotherProgramsDatabase) {
  ASSERT_OK(Open("state.db")->RunScript("CREATE TABLE theirs (a)"));
  EXPECT_ERROR(Store::Open(scratch.path(), Database::Mode::kCreate), "not uptier's");
}

TEST(Codec, AnAggregateOutlivesItsInventory) {
  const Plan plan = Scenario()
                        .Probe("2001:db8::1", "FRA=1 ORD=2 SIN=", ",shop,9")
                        .Probe("ORD", "SIN=200")
                        .Probe("FRA", "SIN=1")
                        .Build();
  const Blob blob = Encode(plan.measurements().probes(), plan.pops());
  const Inventory pops({{.name = "AMS"}, {.name = "ord"}, {.name = "SIN"}});
  const Aggregate decoded = DecodeAggregate(blob, pops).value();
  const ProbedAddress& probed = *decoded.Find(Ip("2001:db8::1"));
  ASSERT_EQ(probed.summaries.size(), 2);
  EXPECT_EQ(FindSummary(probed.summaries, pops.Find("ORD"))->typical_ms, 2);
  EXPECT_TRUE(probed.zones.at(0).timed);
  EXPECT_EQ(decoded.Between(pops.Find("SIN"), pops.Find("ORD"))->least_ms, 200);
  EXPECT_ERROR(DecodeAggregate({blob[0], "\xFF"}, pops), "damaged");
}

}  // namespace
}  // namespace uptier
