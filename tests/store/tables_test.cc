#include "store/blobs.h"
#include "store/history.h"
#include "store/replicas.h"
#include "store/sql/postgres_database.h"
#include "store/zones.h"
#include "tests/support/matchers.h"
#include "tests/support/store/test_database.h"

namespace uptier {
namespace {

// On SQLite or on PostgreSQL, as test_database.h chooses.
class TablesTest : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string url = NewTestDatabase(); !url.empty()) {
      ASSERT_OK(BindToPostgres({scratch.path()}, url));
    }
    store = Connect();
    if (store->shared()) Elect(*store);
  }

  std::unique_ptr<Store> Connect() const {
    return Store::Open(scratch.path(), Database::Mode::kCreate).value();
  }

  static void Elect(Store& replica) {
    ASSERT_OK(replica.Write(RevokeLease));
    replica.set_fencing_token(
        replica.WriteAndGet([](Database& db) { return TakeLease(db, "replica", absl::Hours(1)); })
            .value());
  }

  ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  std::unique_ptr<Store> store;
};

TEST_F(TablesTest, BlobsAreCheckedAndSwept) {
  const Blob blob = {"", std::string("a\0b", 3)};
  const std::string kept = PutBlob(*store, blob).value();
  const std::string swept = PutBlob(*store, {"other"}).value();
  ASSERT_OK(SweepBlobs(*store, {kept}));
  EXPECT_EQ(GetBlob(*store, kept).value(), blob);
  EXPECT_ERROR(GetBlob(*store, swept), "damaged");
  ASSERT_OK(store->Write([](Database& db) { return db.Run("UPDATE blobs SET data = 'x'", {}); }));
  EXPECT_ERROR(GetBlob(*store, kept), "damaged");
}

TEST_F(TablesTest, ASweepSparesWhatAVersionNames) {
  const Blob blob = {"first", "second"};
  const std::string digest = PutBlob(*store, blob).value();
  ASSERT_OK(store->Write(
      [&](Database& db) { return AddVersion(db, {.version = 1, .operator_state = digest}); }));
  ASSERT_OK(SweepBlobs(*store, {}));
  EXPECT_EQ(GetBlob(*store, digest).value(), blob);
}

TEST_F(TablesTest, AFailedWriteLeavesNothing) {
  EXPECT_ERROR(store->Write([](Database& db) {
    RETURN_IF_ERROR(SetMeta(db, "key", "value"));
    return BadInput("changed my mind");
  }),
               "changed my mind");
  EXPECT_EQ(store->Read([](Database& db) { return GetMeta(db, "key"); }).value(), "");
}

TEST_F(TablesTest, AZoneKeepsItsFirstSpelling) {
  for (const auto& [ip, zone] : {std::pair("192.0.2.1", "Shop"), {"192.0.2.2", "SHOP"}}) {
    const StoredHint hint = {OriginId::Parse(ip, zone).value(), "aws:us-east-1"};
    ASSERT_OK(store->Write([&](Database& db) { return ChangeHint(db, hint, "", "test"); }));
  }
  const std::vector<StoredHint> hints =
      store->Read([](Database& db) { return ListHints(db, Zone::Parse("shop").value()); }).value();
  ASSERT_EQ(hints.size(), 2);
  EXPECT_EQ(hints.back().origin.zone.name(), "Shop");
}

TEST_F(TablesTest, ARepeatedVersionPassesAllThatEdgesMayHold) {
  const auto repeat = [&](uint64_t highest_known, absl::Time now) {
    store
        ->Write([&](Database& db) {
          return RepeatVersion(db, {.version = 7}, highest_known, "restore of", now);
        })
        .IgnoreError();
    return store->Read(NewestVersion).value().value_or(VersionEntry()).version;
  };
  EXPECT_EQ(repeat(0, absl::UnixEpoch()), 8);
  EXPECT_EQ(repeat(40, absl::UnixEpoch()), 41);
  EXPECT_EQ(repeat(40, absl::FromUnixSeconds(5)), 5000);
}

TEST_F(TablesTest, AGapInTheChangesMeansEverything) {
  const OriginId origin = OriginId::Parse("192.0.2.1", "shop").value();
  ASSERT_OK(store->Write([&](Database& db) {
    return AddChanges(db, 2, origin.zone, {&origin, 1});
  }));
  const auto since = [&](uint64_t version) {
    return store->Read([&](Database& db) { return ChangesBetween(db, version, 2); }).value();
  };
  EXPECT_EQ(since(1).zones, std::vector{origin.zone});
  EXPECT_EQ(since(1).entries, std::vector{origin});
  EXPECT_EQ(since(0).zones, std::vector{Zone()});
  EXPECT_EQ(since(0).entries, std::nullopt);
}

class SharedTablesTest : public TablesTest {
 protected:
  void SetUp() override {
    TablesTest::SetUp();
    if (!store->shared()) GTEST_SKIP() << "tests/e2e/store_test.py runs this on PostgreSQL";
  }
};

TEST_F(SharedTablesTest, ADeposedLeaderSweepsNothing) {
  const std::unique_ptr<Store> successor = Connect();
  Elect(*successor);
  const std::string window = PutBlob(*successor, {"the successor's"}).value();
  EXPECT_ERROR(SweepBlobs(*store, {}), "only the leader");
  ASSERT_OK(GetBlob(*successor, window).status());
}

TEST_F(SharedTablesTest, OnlyAWriterIsCutOffForPausing) {
  const std::unique_ptr<Database> db =
      OpenDatabase({scratch.path()}, Database::Mode::kExisting).value();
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

}  // namespace

}  // namespace uptier
