#include "service/backup/backup.h"
#include "service/traffic/resolution.h"
#include "store/sql/sqlite_database.h"
#include "store/traffic_journal.h"
#include "stored.pb.h"
#include "tests/service/traffic/reporting_service.h"

namespace uptier {
namespace {

TEST_F(TrafficTest, AnInterruptedRollUpIsFinishedWithoutCountingTwice) {
  Report("fra-1", {Hits(kShop, 5)});
  const auto claim = [](Database& db) { return ClaimJournal(db, 1 << 20); };
  const int64_t claimed = store().WriteAndGet(claim)->claimed;
  const std::string entry =
      store().Read([&](Database& db) { return ReadJournal(db, claimed); }).value();
  EXPECT_EQ(Traffic()["/requests"], "5");
  // This is the state after a crash that came when only some roll-ups had been written.
  ASSERT_OK(store().Write([&](Database& db) {
    RETURN_IF_ERROR(db.Run("DELETE FROM traffic WHERE level = 0", {}));
    RETURN_IF_ERROR(db.Run("UPDATE traffic_offsets SET appended = 0, summed = 0", {}));
    return AppendToJournal(db, entry);
  }));
  Report("fra-1", {Hits(kShop, 1)});
  EXPECT_EQ(Traffic()["/requests"], "5");
  EXPECT_EQ(Traffic()["/requests"], "6");
  EXPECT_EQ(Traffic("zone=shop")["/requests"], "6");
  EXPECT_EQ(Number("SELECT count(*) FROM traffic_journal"), 0);
}

TEST_F(TrafficTest, AFullBucketKeepsTheBusiestHostnamesAndSaysThatOthersAreMissing) {
  stored::TrafficJournalEntry entry;
  stored::TrafficBatch& batch = *entry.add_batches();
  batch.set_time(absl::ToUnixMicros(clock.Now()));
  batch.set_pop("FRA");
  const size_t room = kTrafficResolutions.front().most_scopes;
  for (size_t i = 0; i < room; ++i) {
    stored::TrafficCell& cell = *batch.add_cells();
    cell.set_zone("shop");
    cell.set_hostname(absl::StrCat("h", i, ".example"));
    cell.add_counters(2);
  }
  ASSERT_OK(
      store().Write([&](Database& db) { return AppendToJournal(db, entry.SerializeAsString()); }));
  Report("fra-1", {Hits(kShop, 1), Hits(kBlog, 3)});
  const JsonReply left_out = Traffic("since=1h&hostname=www.shop.example");
  EXPECT_EQ(left_out["/requests"], "0");
  EXPECT_EQ(left_out["/coverage/steps_not_kept"], "1");
  EXPECT_EQ(Traffic("since=1h&hostname=www.blog.example")["/requests"], "3");
  EXPECT_EQ(Traffic("since=1h&zone=shop")["/requests"], "1001");
  EXPECT_EQ(Traffic("hostname=www.shop.example")["/requests"], "1");
  EXPECT_EQ(Number("SELECT count(*) FROM traffic WHERE step = 60 AND level = 2"), room);
}

TEST_F(TrafficTest, LateCountsGoToTheirOwnTimeAndOldOnesArePruned) {
  Report("fra-1", {Hits(kShop, 1)});
  Report("fra-1", {Hits(kShop, 10)}, 5 * 3600);
  Report("fra-1", {Hits(kShop, 100)}, 5 * 86400);
  Report("fra-1", {Hits(kShop, 1000)}, 50 * 86400);
  EXPECT_EQ(Traffic("since=1h")["/requests"], "1");
  EXPECT_EQ(Traffic()["/requests"], "11");
  EXPECT_EQ(Traffic("since=90d")["/requests"], "111");

  for (int i = 0; i < 20; ++i)
    service.Ok("POST /v1/traffic", Batch("fra-1", 1, {}, absl::StrCat("series ", i)));
  service.Pass(absl::Hours(4), absl::Hours(4));
  EXPECT_EQ(Number("SELECT count(*) FROM traffic WHERE step = 60"), 0);
  EXPECT_EQ(Number("SELECT count(*) FROM traffic_batches"), 8);
  EXPECT_EQ(Traffic()["/requests"], "11");
  service.Pass(absl::Hours(32 * 24), absl::Hours(32 * 24));
  EXPECT_EQ(Number("SELECT count(*) FROM traffic"), 0);
  EXPECT_EQ(Number("SELECT count(*) FROM traffic_batches"), 0);
}

TEST_F(TrafficTest, ABackupLeavesTheTrafficOut) {
  Report("fra-1", {Hits(kShop, 1)});
  Traffic();
  const Path file = service.Write("backup", "");
  ASSERT_OK(WriteBackup(store().folder(), file, clock.Now(),
                        [](const Path&) { return absl::OkStatus(); }));
  const auto backup = SqliteDatabase::Open(file, Database::Mode::kExisting).value();
  EXPECT_EQ(backup->QueryInt("SELECT count(*) FROM traffic").value(), 0);
  EXPECT_EQ(backup->QueryInt("SELECT count(*) FROM traffic_batches").value(), 0);
  EXPECT_EQ(Traffic()["/requests"], "1");
}

}  // namespace
}  // namespace uptier
