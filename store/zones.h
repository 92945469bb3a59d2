// The tables of region hints and zone settings, and the stored copy of the hints file.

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

// Returns the hints of `zone`, or of every zone if `zone` is empty, sorted by zone and address.
absl::StatusOr<std::vector<StoredHint>> ListHints(Database& db, const Zone& zone);
absl::StatusOr<std::optional<StoredHint>> FindHint(Database& db, const OriginId& origin);
absl::StatusOr<int64_t> CountHints(Database& db, const Zone& zone);

// Sets the hint, or deletes it if its region is empty, and adds an audit entry. `was` is the
// previous region, if any.
absl::Status ChangeHint(Database& db, const StoredHint& hint, string_view was, string_view actor);

// Returns the hints that the hints file had when it was last read. `modified` is not set in them.
absl::StatusOr<std::vector<StoredHint>> ListFileHints(Database& db);

// Updates one origin in the stored copy of the hints file. An empty region removes it.
absl::Status SetFileHint(Database& db, const OriginId& origin, string_view region_or_empty);

// The names of the zone settings.
inline constexpr string_view kTieredCaching = "tiered_caching";
inline constexpr string_view kSmartTopology = "smart_topology";
inline constexpr string_view kRegionalTier = "regional_tier";  // The only one that starts off.

struct StoredSetting {
  bool enabled = true;
  absl::Time modified;  // The Unix epoch if it was never set.
};

absl::StatusOr<StoredSetting> GetZoneSetting(Database& db, const Zone& zone, string_view name);
absl::Status SetZoneSetting(Database& db, const Zone& zone, string_view name,
                            const StoredSetting& value);

// Replaces the settings of `zone` in `zone_settings` with the stored ones. If `zone` is empty, does
// so for every zone.
absl::Status LoadZoneSettings(Database& db, const Zone& zone,
                              PersistentMap<Zone, ZoneSettings>& zone_settings);

}  // namespace uptier
