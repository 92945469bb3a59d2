// What customers have stored: region hints and switches.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/plan/overrides.h"
#include "store/sql/database.h"

namespace uptier {

struct StoredHint {
  OriginId origin;
  std::string region;
  absl::Time modified;
};

// Sorted by zone, then by address. With no zone, those of every zone.
absl::StatusOr<std::vector<StoredHint>> ListHints(Database& db, const Zone& zone);
absl::StatusOr<std::optional<StoredHint>> FindHint(Database& db, const OriginId& origin);
absl::StatusOr<int64_t> CountHints(Database& db, const Zone& zone);

// Sets the hint, or deletes it if its region is empty, and audits that. `was` is the region before.
absl::Status ChangeHint(Database& db, const StoredHint& hint, string_view was, string_view actor);

// The hints file as it was last read. Its entries have no time.
absl::StatusOr<std::vector<StoredHint>> ListFileHints(Database& db);
absl::Status SetFileHint(Database& db, const OriginId& origin, string_view region_or_empty);

inline constexpr string_view kTieredCaching = "tiered_caching";
inline constexpr string_view kSmartTopology = "smart_topology";

struct StoredSetting {
  bool enabled = true;
  absl::Time modified;  // The Unix epoch if it was never set.
};

absl::StatusOr<StoredSetting> GetZoneSetting(Database& db, const Zone& zone, string_view name);
absl::Status SetZoneSetting(Database& db, const Zone& zone, string_view name,
                            const StoredSetting& value);

// Replaces the hints, switches and origins of `zone` in `overrides`, or with no zone, those of
// every zone.
absl::Status LoadZone(Database& db, const Zone& zone, Overrides& overrides);

}  // namespace uptier
