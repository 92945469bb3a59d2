// The three history tables: the audit log (who changed what), moves (each change of an origin's or
// a region's upper tiers), and the plan's versions.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "store/sql/database.h"

namespace uptier {

// Selects the entries that a List function returns, which come newest first. An empty field matches
// every entry.
struct HistoryFilter {
  std::string zone;
  std::string ip;
  int64_t before = INT64_MAX;  // An id or a version, for paging.
  int64_t limit = 100;

  // Whether a zone's moves include those that have no zone, and so concern every zone.
  bool shared_too = false;
};

struct AuditEntry {
  int64_t id = 0;  // Assigned by the store.
  absl::Time time;
  std::string actor;
  std::string action;
  std::string zone;
  std::string detail;
};

absl::Status AddAudit(Database& db, const AuditEntry& entry);
absl::StatusOr<std::vector<AuditEntry>> ListAudit(Database& db, const HistoryFilter& filter);

// Returns the newest 1,000 `cutover enable` and `cutover disable` at or after `since`, newest
// first.
absl::StatusOr<std::vector<AuditEntry>> ListCutoverAudit(Database& db, absl::Time since);

struct MoveEntry {
  int64_t id = 0;  // Assigned by the store.
  absl::Time time;
  uint64_t version = 0;
  std::string zone;
  std::string ip;
  std::string region;  // Set, with no ip, when a region moved.
  std::string from;
  std::string to;
  std::string reason;
};

absl::Status AddMoves(Database& db, absl::Span<const MoveEntry> moves);
absl::StatusOr<std::vector<MoveEntry>> ListMoves(Database& db, const HistoryFilter& filter);

// The moves that one version made.
struct MovesOfVersion {
  absl::Time time;
  uint64_t version = 0;
  int64_t moves = 0;
  std::string first_reason;
};

// Returns the versions with moves at or after `since`, newest first. The filter's `zone`, `ip` and
// `limit` are used.
absl::StatusOr<std::vector<MovesOfVersion>> ListMovesByVersion(Database& db,
                                                               const HistoryFilter& filter,
                                                               absl::Time since);

// The digests of the three blobs that a plan's Measurements are made from, and of the blob with its
// sticky choices.
struct InputDigests {
  std::string fleet;
  std::string ranges;
  std::string aggregate;
  std::string choices;  // Empty if there are none.

  bool operator==(const InputDigests&) const = default;
};

// One published version of the plan.
struct VersionEntry {
  uint64_t version = 0;
  absl::Time time;
  std::string cause;
  InputDigests digests;
  std::string operator_state;  // A blob's digest.
};

absl::Status AddVersion(Database& db, const VersionEntry& entry);
absl::StatusOr<std::vector<VersionEntry>> ListVersions(Database& db, const HistoryFilter& filter);

// Returns the newest stored version that is not above `version`, or nullopt if there is none.
absl::StatusOr<std::optional<VersionEntry>> VersionAtMost(Database& db, uint64_t version);
inline absl::StatusOr<std::optional<VersionEntry>> NewestVersion(Database& db) {
  return VersionAtMost(db, UINT64_MAX);
}

// Adds a copy of `newest` under a new number, for a database that has gone back in time, as after a
// restore. Edges may hold later versions, up to `highest_known` and beyond, so the new number is at
// least the Unix time in milliseconds. That keeps one number from meaning two plans.
absl::Status RepeatVersion(Database& db, VersionEntry newest, uint64_t highest_known,
                           string_view cause, absl::Time now);

// Returns the digests of all blobs that the stored versions use.
absl::StatusOr<std::set<std::string>> BlobsOfVersions(Database& db);

}  // namespace uptier
