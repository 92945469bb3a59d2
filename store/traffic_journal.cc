#include "store/traffic_journal.h"

namespace uptier {
namespace {

// More than one, since a batch of an agent's earlier series may still be on its way.
constexpr int kSeriesKeptPerNode = 8;

}  // namespace

absl::StatusOr<JournalOffsets> ReadJournalOffsets(Database& db) {
  JournalOffsets offsets;
  RETURN_IF_ERROR(
      db.Query("SELECT appended, claimed, summed FROM traffic_offsets", {}, [&](const Row& row) {
        offsets = {row.Int(0), row.Int(1), row.Int(2)};
      }));
  return offsets;
}

absl::StatusOr<bool> RecordBatchNumber(Database& db, string_view node, string_view series,
                                       int64_t batch, absl::Time now) {
  ASSIGN_OR_RETURN(const int64_t recorded,
                   db.QueryInt("INSERT INTO traffic_batches VALUES (?1, ?2, ?3, ?4) ON CONFLICT "
                               "(node, series) DO UPDATE SET batch = ?3, time = ?4 WHERE "
                               "traffic_batches.batch < ?3 RETURNING 1",
                               {node, series, batch, now}));
  return recorded != 0;
}

absl::StatusOr<std::map<std::string, absl::Time>> LastTrafficReports(Database& db) {
  std::map<std::string, absl::Time> times;
  RETURN_IF_ERROR(db.Query("SELECT node, max(time) FROM traffic_batches GROUP BY node", {},
                           [&](const Row& row) { times[row.Text(0)] = row.Time(1); }));
  return times;
}

absl::Status PruneBatchNumbers(Database& db, absl::Time oldest) {
  return db.Run(
      "DELETE FROM traffic_batches WHERE (node, series) IN (SELECT node, series FROM (SELECT node, "
      "series, time, row_number() OVER (PARTITION BY node ORDER BY time DESC) AS place FROM "
      "traffic_batches) AS ranked WHERE place > ? OR time < ?)",
      {kSeriesKeptPerNode, oldest});
}

absl::Status AppendToJournal(Database& db, string_view data) {
  ASSIGN_OR_RETURN(
      const int64_t offset,
      db.QueryInt("UPDATE traffic_offsets SET appended = appended + ? RETURNING appended",
                  {data.size()}));
  return db.Run("INSERT INTO traffic_journal VALUES (?, ?)", {offset, Bytes{data}});
}

absl::StatusOr<JournalOffsets> ClaimJournal(Database& db, int64_t bytes) {
  RETURN_IF_ERROR(db.Run(
      "UPDATE traffic_offsets SET claimed = (SELECT max(end_offset) FROM traffic_journal WHERE "
      "end_offset <= (SELECT min(end_offset) FROM traffic_journal) + ?) WHERE claimed = summed AND "
      "appended > summed",
      {bytes}));
  return ReadJournalOffsets(db);
}

absl::StatusOr<std::string> ReadJournal(Database& db, int64_t offset) {
  std::string data;
  RETURN_IF_ERROR(
      db.Query("SELECT data FROM traffic_journal WHERE end_offset <= ? ORDER BY end_offset",
               {offset}, [&](const Row& row) { data += row.Text(0); }));
  return data;
}

absl::Status ReleaseJournal(Database& db, int64_t offset) {
  RETURN_IF_ERROR(db.Run("DELETE FROM traffic_journal WHERE end_offset <= ?", {offset}));
  return db.Run("UPDATE traffic_offsets SET summed = ?1 WHERE claimed = ?1", {offset});
}

}  // namespace uptier
