#include "store/history.h"

#include <algorithm>

namespace uptier {
namespace {

// Visits the newest rows of `select` that pass `filter`. Only the conditions that are in use are in
// the statement, since a database uses no index for one that may be switched off by a parameter.
absl::Status SelectNewest(Database& db, string_view select, const HistoryFilter& filter,
                          std::optional<string_view> zone,
                          absl::FunctionRef<void(const Row&)> visit) {
  std::string sql = absl::StrCat(select, " WHERE id < ?");
  std::vector<Parameter> values = {filter.before};
  if (!filter.ip.empty()) {
    sql += " AND ip = ?";
    values.emplace_back(filter.ip);
  }
  if (zone) {
    // The || keeps the zone's index out of use where the address's selects far fewer rows.
    sql += filter.ip.empty() ? " AND zone = ?" : " AND (zone || '') COLLATE NOCASE = ?";
    values.emplace_back(*zone);
  }
  values.emplace_back(filter.limit);
  return db.Query(sql + " ORDER BY id DESC LIMIT ?", values, visit);
}

std::optional<string_view> ZoneOf(const HistoryFilter& filter) {
  return filter.zone.empty() ? std::nullopt : std::optional<string_view>(filter.zone);
}

}  // namespace

absl::Status AddAudit(Database& db, const AuditEntry& entry) {
  return db.Run(
      "INSERT INTO audit VALUES ((SELECT coalesce(max(id), 0) + 1 FROM audit), ?, ?, ?, ?, ?)",
      {entry.time, entry.actor, entry.action, entry.zone, entry.detail});
}

absl::StatusOr<std::vector<AuditEntry>> ListAudit(Database& db, const HistoryFilter& filter) {
  std::vector<AuditEntry> entries;
  const auto add = [&](const Row& row) {
    entries.push_back(
        {row.Int(0), row.Time(1), row.Text(2), row.Text(3), row.Text(4), row.Text(5)});
  };
  RETURN_IF_ERROR(SelectNewest(db, "SELECT id, time, actor, action, zone, detail FROM audit",
                               {.before = filter.before, .limit = filter.limit}, ZoneOf(filter),
                               add));
  return entries;
}

absl::StatusOr<std::vector<AuditEntry>> ListCutoverAudit(Database& db, absl::Time since) {
  std::vector<AuditEntry> entries;
  RETURN_IF_ERROR(db.Query(
      "SELECT id, time, actor, action, detail FROM audit WHERE zone = '' AND time >= ? AND action "
      "IN ('cutover.enable', 'cutover.disable') ORDER BY id DESC LIMIT 1000",
      {since}, [&](const Row& row) {
        entries.push_back({row.Int(0), row.Time(1), row.Text(2), row.Text(3), "", row.Text(4)});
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
  const auto add = [&](const Row& row) {
    entries.push_back({row.Int(0), row.Time(1), static_cast<uint64_t>(row.Int(2)), row.Text(3),
                       row.Text(4), row.Text(5), row.Text(6), row.Text(7), row.Text(8)});
  };
  constexpr string_view kSelect =
      "SELECT id, time, version, zone, ip, region, old_tiers, new_tiers, reason FROM moves";
  RETURN_IF_ERROR(SelectNewest(db, kSelect, filter, ZoneOf(filter), add));
  if (filter.shared_too && !filter.zone.empty()) {
    RETURN_IF_ERROR(SelectNewest(db, kSelect, filter, "", add));
    std::ranges::sort(entries, std::greater(), &MoveEntry::id);
    entries.resize(std::min<size_t>(entries.size(), filter.limit));
  }
  return entries;
}

absl::StatusOr<std::vector<MovesOfVersion>> ListMovesByVersion(Database& db,
                                                               const HistoryFilter& filter,
                                                               absl::Time since) {
  std::string where = "time >= ?";
  std::vector<Parameter> values = {since};
  for (const auto& [column, value] : {std::pair("zone", &filter.zone), {"ip", &filter.ip}}) {
    if (value->empty()) continue;
    absl::StrAppend(&where, " AND ", column, " = ?");
    values.emplace_back(*value);
  }
  values.emplace_back(filter.limit);
  std::vector<MovesOfVersion> versions;
  RETURN_IF_ERROR(db.Query(
      absl::StrCat("SELECT time, version, total, reason FROM moves JOIN (SELECT min(id) AS "
                   "first_id, count(*) AS total FROM moves WHERE ",
                   where,
                   " GROUP BY time, version ORDER BY time DESC, version DESC LIMIT ?) AS counted "
                   "ON id = first_id ORDER BY time DESC, version DESC"),
      values, [&](const Row& row) {
        versions.push_back(
            {row.Time(0), static_cast<uint64_t>(row.Int(1)), row.Int(2), row.Text(3)});
      }));
  return versions;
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
