// What happened: who changed what, which upper tiers moved, and the plan's versions.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "store/sql/database.h"

namespace uptier {

// Selects entries, newest first. An empty field selects all.
struct HistoryFilter {
  std::string zone;
  std::string ip;
  int64_t before = INT64_MAX;  // An id or a version, for paging.
  int64_t limit = 100;
  bool shared_too = false;  // With a zone's moves, those that concern every zone.
};

struct AuditEntry {
  int64_t id = 0;  // Given by the store.
  absl::Time time;
  std::string actor;
  std::string action;
  std::string zone;
  std::string detail;
};

absl::Status AddAudit(Database& db, const AuditEntry& entry);
absl::StatusOr<std::vector<AuditEntry>> ListAudit(Database& db, const HistoryFilter& filter);

struct MoveEntry {
  int64_t id = 0;  // Given by the store.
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

// The digests of the blobs that a survey is made from, and of the seats that go with it.
struct InputDigests {
  std::string fleet;
  std::string ranges;
  std::string aggregate;
  std::string choices;  // Empty if there are none.

  bool operator==(const InputDigests&) const = default;
};

struct VersionEntry {
  uint64_t version = 0;
  absl::Time time;
  std::string cause;
  InputDigests digests;
  std::string operator_state;  // A blob's digest.
};

absl::Status AddVersion(Database& db, const VersionEntry& entry);
absl::StatusOr<std::vector<VersionEntry>> ListVersions(Database& db, const HistoryFilter& filter);

// The newest version up to and including `version`, if any is kept.
absl::StatusOr<std::optional<VersionEntry>> VersionAtMost(Database& db, uint64_t version);
inline absl::StatusOr<std::optional<VersionEntry>> NewestVersion(Database& db) {
  return VersionAtMost(db, UINT64_MAX);
}

// Adds `newest` again, for a state that has gone back in time. Edges may hold later versions, up to
// `highest_known` and beyond, so the numbers go on from the time in milliseconds. Then none means
// two plans.
absl::Status RepeatVersion(Database& db, VersionEntry newest, uint64_t highest_known,
                           string_view cause, absl::Time now);

// Bounds all three tables. Versions are kept back through the newest `rounds_kept` surveys.
absl::Status PruneHistory(Database& db, int64_t rounds_kept);

// The blobs that the kept versions name.
absl::StatusOr<std::set<std::string>> BlobsOfVersions(Database& db);

}  // namespace uptier
