#include "store/pruning.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "absl/strings/str_join.h"
#include "store/history.h"
#include "store/layers.h"
#include "store/origins.h"

namespace uptier {
namespace {

constexpr size_t kRowsPerDeletion = 2000;

// About what a row of the versions table takes.
constexpr int64_t kBytesPerVersion = 400;

// Runs a statement in a transaction of the leader's. Returns how many rows it returned.
absl::StatusOr<size_t> RunFenced(Store& store, string_view sql, Parameters parameters) {
  size_t rows = 0;
  RETURN_IF_ERROR(store.Write([&](Database& db) {
    RETURN_IF_ERROR(store.CheckFence(db));
    return db.Query(sql, parameters, [&](const Row&) { ++rows; });
  }));
  return rows;
}

// Deletes the rows that meet `condition`. `key` lists the columns of the table's primary key.
absl::Status DeleteWhere(Store& store, string_view table, string_view key, string_view condition,
                         Parameters parameters) {
  const std::string select =
      absl::StrCat("SELECT ", key, " FROM ", table, " AS old WHERE ", condition, " LIMIT ");
  // The search for a first row may be long, and so is made outside the write lock.
  bool found = false;
  RETURN_IF_ERROR(store.Read([&](Database& db) {
    return db.Query(select + "1", parameters, [&](const Row&) { found = true; });
  }));
  const std::string sql = absl::StrCat("DELETE FROM ", table, " WHERE (", key, ") IN (", select,
                                       kRowsPerDeletion, ") RETURNING 1");
  for (size_t deleted = kRowsPerDeletion; found && deleted == kRowsPerDeletion;) {
    ASSIGN_OR_RETURN(deleted, RunFenced(store, sql, parameters));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<uint64_t>> ListVersionsToDelete(Database& db,
                                                           const Retention& retention) {
  ASSIGN_OR_RETURN(const std::vector<VersionEntry> versions,
                   ListVersions(db, {.limit = INT64_MAX}));
  std::map<std::string, int64_t> uncounted;  // The blobs' sizes.
  RETURN_IF_ERROR(
      db.Query("SELECT digest, CAST(sum(length(data)) AS BIGINT) FROM blobs GROUP BY digest", {},
               [&](const Row& row) { uncounted[row.Text(0)] = row.Int(1); }));
  ASSIGN_OR_RETURN(const LayerBases bases, LayerBases::Read(db));
  std::set<uint64_t> pinning;
  RETURN_IF_ERROR(db.Query("SELECT version FROM pins", {},
                           [&](const Row& row) { pinning.insert(row.Int(0)); }));

  std::vector<uint64_t> unwanted;
  std::set<std::string> rounds;
  int64_t bytes = 0;
  for (int64_t newer = 0; newer < std::ssize(versions); ++newer) {
    const VersionEntry& entry = versions[newer];
    const InputDigests& digests = entry.digests;
    const bool by_customer = newer + 1 < std::ssize(versions) && !pinning.contains(entry.version) &&
                             versions[newer + 1].digests == digests &&
                             versions[newer + 1].operator_state == entry.operator_state;
    if (by_customer && newer >= retention.versions) {
      unwanted.push_back(entry.version);
      continue;
    }
    rounds.insert(absl::StrCat(digests.fleet, digests.ranges, digests.aggregate));
    bytes += kBytesPerVersion;
    for (const std::string& digest : {digests.fleet, digests.ranges, digests.aggregate,
                                      digests.choices, entry.operator_state}) {
      if (uncounted[digest] == 0) continue;
      for (const std::string& layer : bases.ChainOf(digest))
        bytes += std::exchange(uncounted[layer], 0);
    }
    if (newer > 0 && (std::ssize(rounds) > retention.rounds || bytes > retention.bytes))
      unwanted.push_back(entry.version);
  }
  return unwanted;
}

absl::Status PruneVersions(Store& store, const Retention& retention) {
  ASSIGN_OR_RETURN(const std::vector<uint64_t> unwanted,
                   store.Read([&](Database& db) { return ListVersionsToDelete(db, retention); }));
  for (size_t first = 0; first < unwanted.size(); first += kRowsPerDeletion) {
    const std::string list =
        absl::StrJoin(absl::MakeSpan(unwanted).subspan(first, kRowsPerDeletion), ", ");
    RETURN_IF_ERROR(
        RunFenced(store, absl::StrCat("DELETE FROM versions WHERE version IN (", list, ")"), {})
            .status());
  }
  // A row of the pins' log is needless once every version that is kept has a later row. So is then
  // a row that only removes a pin.
  ASSIGN_OR_RETURN(const int64_t oldest, store.Read([](Database& db) {
    return db.QueryInt("SELECT min(version) FROM versions");
  }));
  RETURN_IF_ERROR(DeleteWhere(store, "pins", "zone, ip, version",
                              "EXISTS (SELECT 1 FROM pins WHERE zone = old.zone AND ip = old.ip "
                              "AND version > old.version AND version <= ?)",
                              {oldest}));
  return DeleteWhere(store, "pins", "zone, ip, version", "primary_pop = '' AND version <= ?",
                     {oldest});
}

}  // namespace

absl::Status Prune(Store& store, const Retention& retention, absl::Time now) {
  RETURN_IF_ERROR(PruneVersions(store, retention));
  RETURN_IF_ERROR(DeleteWhere(store, "moves", "id", "id <= (SELECT max(id) FROM moves) - ?",
                              {retention.moves}));
  RETURN_IF_ERROR(
      DeleteWhere(store, "audit", "id",
                  "id <= (SELECT max(id) FROM audit) - ? AND (time < ? OR action LIKE 'hint.%' OR "
                  "action LIKE 'switch.%' OR action LIKE 'origin.%' OR action = 'purge')",
                  {retention.audit_entries, now - retention.longest}));
  RETURN_IF_ERROR(
      DeleteWhere(store, "deleted_origins", "hostname", "time < ?", {now - kDeletedOriginsKept}));
  RETURN_IF_ERROR(
      RunFenced(store, "UPDATE retired_hostnames SET time = ? WHERE time = 0", {now}).status());
  return DeleteWhere(store, "retired_hostnames", "hostname", "time < ?", {now - retention.longest});
}

}  // namespace uptier
