#include "store/history.h"

#include <algorithm>

namespace uptier {
namespace {

constexpr int64_t kAuditEntriesKept = 5'000'000;
constexpr int64_t kMovesKept = 1'000'000;
constexpr int64_t kVersionsKept = 100'000;

}  // namespace

absl::Status AddAudit(Database& db, const AuditEntry& entry) {
  return db.Run(
      "INSERT INTO audit VALUES ((SELECT coalesce(max(id), 0) + 1 FROM audit), ?, ?, ?, ?, ?)",
      {entry.time, entry.actor, entry.action, entry.zone, entry.detail});
}

absl::StatusOr<std::vector<AuditEntry>> ListAudit(Database& db, const HistoryFilter& filter) {
  std::vector<AuditEntry> entries;
  RETURN_IF_ERROR(
      db.Query("SELECT id, time, actor, action, zone, detail FROM audit WHERE id < ?1 AND (?2 = '' "
               "OR zone = ?2) ORDER BY id DESC LIMIT ?3",
               {filter.before, filter.zone, filter.limit}, [&](const Row& row) {
                 entries.push_back(
                     {row.Int(0), row.Time(1), row.Text(2), row.Text(3), row.Text(4), row.Text(5)});
               }));
  return entries;
}

absl::Status AddMoves(Database& db, absl::Span<const MoveEntry> moves) {
  // Rows are batched, since other writers wait meanwhile and each statement may be a trip over the
  // network.
  constexpr size_t kRowsPerStatement = 100;
  if (moves.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(int64_t id, db.QueryInt("SELECT max(id) FROM moves"));
  for (size_t first = 0; first < moves.size(); first += kRowsPerStatement) {
    std::string sql = "INSERT INTO moves VALUES ";
    std::vector<Parameter> values;
    for (const MoveEntry& move : moves.subspan(first, kRowsPerStatement)) {
      absl::StrAppend(&sql, values.empty() ? "" : ", ", "(?, ?, ?, ?, ?, ?, ?, ?, ?)");
      values.insert(values.end(), {++id, move.time, move.version, move.zone, move.ip, move.region,
                                   move.from, move.to, move.reason});
    }
    RETURN_IF_ERROR(db.Run(sql, values));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<MoveEntry>> ListMoves(Database& db, const HistoryFilter& filter) {
  std::vector<MoveEntry> entries;
  RETURN_IF_ERROR(db.Query(
      "SELECT id, time, version, zone, ip, region, old_tiers, new_tiers, reason FROM moves "
      "WHERE id < ?1 AND (?2 = '' OR zone = ?2 OR (?5 = 1 AND zone = '')) AND (?3 = '' OR ip = ?3) "
      "ORDER BY id DESC LIMIT ?4",
      {filter.before, filter.zone, filter.ip, filter.limit, filter.shared_too},
      [&](const Row& row) {
        entries.push_back({row.Int(0), row.Time(1), static_cast<uint64_t>(row.Int(2)), row.Text(3),
                           row.Text(4), row.Text(5), row.Text(6), row.Text(7), row.Text(8)});
      }));
  return entries;
}

absl::Status AddVersion(Database& db, const VersionEntry& entry) {
  return db.Run("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                {entry.version, entry.time, entry.cause, entry.digests.fleet, entry.digests.ranges,
                 entry.digests.aggregate, entry.operator_state, entry.digests.choices});
}

absl::StatusOr<std::vector<VersionEntry>> ListVersions(Database& db, const HistoryFilter& filter) {
  std::vector<VersionEntry> entries;
  RETURN_IF_ERROR(db.Query(
      "SELECT version, time, cause, fleet, ranges, aggregate, controls, seats FROM versions "
      "WHERE version < ? ORDER BY version DESC LIMIT ?",
      {filter.before, filter.limit}, [&](const Row& row) {
        entries.push_back({static_cast<uint64_t>(row.Int(0)),
                           row.Time(1),
                           row.Text(2),
                           {row.Text(3), row.Text(4), row.Text(5), row.Text(7)},
                           row.Text(6)});
      }));
  return entries;
}

absl::StatusOr<std::optional<VersionEntry>> VersionAtMost(Database& db, uint64_t version) {
  const auto before = static_cast<int64_t>(std::min<uint64_t>(version, INT64_MAX - 1) + 1);
  ASSIGN_OR_RETURN(std::vector<VersionEntry> found,
                   ListVersions(db, {.before = before, .limit = 1}));
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

absl::Status RepeatVersion(Database& db, VersionEntry newest, uint64_t highest_known,
                           string_view cause, absl::Time now) {
  newest.cause = absl::StrCat(cause, " version ", newest.version);
  newest.version =
      std::max<uint64_t>(std::max(newest.version, highest_known) + 1, absl::ToUnixMillis(now));
  newest.time = now;
  return AddVersion(db, newest);
}

absl::Status PruneHistory(Database& db, int64_t rounds_kept) {
  // The limits on audit entries and versions spare the operator's actions and the rounds that can
  // be rolled back to, so that a busy customer cannot push those out.
  RETURN_IF_ERROR(
      db.Run("DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ? AND (action LIKE "
             "'hint.%' OR action LIKE 'switch.%' OR action LIKE 'origin.%' OR action = 'purge')",
             {kAuditEntriesKept}));
  RETURN_IF_ERROR(
      db.Run("DELETE FROM moves WHERE id <= (SELECT max(id) FROM moves) - ?", {kMovesKept}));
  RETURN_IF_ERROR(
      db.Run("DELETE FROM versions WHERE version <= (SELECT version FROM versions ORDER BY version "
             "DESC LIMIT 1 OFFSET ?) AND version NOT IN (SELECT min(version) FROM versions GROUP "
             "BY fleet, ranges, aggregate, controls)",
             {kVersionsKept}));
  return db.Run(
      "DELETE FROM versions WHERE version <= (SELECT max(version) AS last FROM versions "
      "GROUP BY fleet, ranges, aggregate ORDER BY last DESC LIMIT 1 OFFSET ?)",
      {rounds_kept});
}

absl::StatusOr<std::set<std::string>> BlobsOfVersions(Database& db) {
  std::set<std::string> digests;
  RETURN_IF_ERROR(
      db.Query("SELECT DISTINCT fleet, ranges, aggregate, controls, seats FROM versions", {},
               [&](const Row& row) {
                 digests.insert({row.Text(0), row.Text(1), row.Text(2), row.Text(3), row.Text(4)});
               }));
  return digests;
}

}  // namespace uptier
