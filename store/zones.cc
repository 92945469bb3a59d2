#include "store/zones.h"

#include <algorithm>
#include <tuple>

#include "store/history.h"

namespace uptier {
namespace {

// `sql` selects zone, ip, region and modified.
absl::StatusOr<std::vector<StoredHint>> SelectHints(Database& db, string_view sql,
                                                    Parameters parameters) {
  std::vector<StoredHint> hints;
  absl::Status parsed;
  RETURN_IF_ERROR(db.Query(sql, parameters, [&](const Row& row) {
    const absl::StatusOr<OriginId> origin = OriginId::Parse(row.Text(1), row.Text(0));
    parsed.Update(origin.status());
    if (origin.ok()) hints.push_back({*origin, row.Text(2), row.Time(3)});
  }));
  if (!parsed.ok()) {
    return absl::DataLossError(absl::StrCat("a stored hint is damaged: ", parsed.message()));
  }
  std::ranges::sort(hints, {}, [](const StoredHint& hint) {
    return std::tie(hint.origin.zone, hint.origin.address, hint.origin.hostname);
  });
  return hints;
}

}  // namespace

absl::StatusOr<std::vector<StoredHint>> ListHints(Database& db, const Zone& zone) {
  if (zone.empty()) return SelectHints(db, "SELECT zone, ip, region, modified FROM hints", {});
  return SelectHints(db, "SELECT zone, ip, region, modified FROM hints WHERE zone = ?",
                     {zone.name()});
}

absl::StatusOr<std::optional<StoredHint>> FindHint(Database& db, const OriginId& origin) {
  ASSIGN_OR_RETURN(
      const std::vector<StoredHint> found,
      SelectHints(db, "SELECT zone, ip, region, modified FROM hints WHERE zone = ? AND ip = ?",
                  {origin.zone.name(), origin.name()}));
  if (found.empty()) return std::nullopt;
  return found.front();
}

absl::StatusOr<int64_t> CountHints(Database& db, const Zone& zone) {
  return db.QueryInt("SELECT count(*) FROM hints WHERE zone = ?", {zone.name()});
}

absl::Status ChangeHint(Database& db, const StoredHint& hint, string_view was, string_view actor) {
  const std::string& zone = hint.origin.zone.name();
  const std::string ip = hint.origin.name();
  if (hint.region.empty()) {
    RETURN_IF_ERROR(db.Run("DELETE FROM hints WHERE zone = ? AND ip = ?", {zone, ip}));
  } else {
    // A zone keeps the spelling of its first hint.
    RETURN_IF_ERROR(db.Run(
        "INSERT INTO hints VALUES (coalesce((SELECT zone FROM hints WHERE zone = ?1 LIMIT 1), ?1), "
        "?2, ?3, ?4) ON CONFLICT (zone, ip) DO UPDATE SET region = ?3, modified = ?4",
        {zone, ip, hint.region, hint.modified}));
  }
  return AddAudit(db, {.time = hint.modified,
                       .actor = std::string(actor),
                       .action = hint.region.empty() ? "hint.delete" : "hint.set",
                       .zone = zone,
                       .detail = absl::StrCat(ip, hint.region.empty() ? "" : " in ", hint.region,
                                              was.empty() ? "" : ", was in ", was)});
}

absl::StatusOr<std::vector<StoredHint>> ListFileHints(Database& db) {
  return SelectHints(db, "SELECT zone, ip, region, 0 FROM file_hints", {});
}

absl::Status SetFileHint(Database& db, const OriginId& origin, string_view region_or_empty) {
  const std::string ip = origin.name();
  if (region_or_empty.empty()) {
    return db.Run("DELETE FROM file_hints WHERE zone = ? AND ip = ?", {origin.zone.name(), ip});
  }
  return db.Run(
      "INSERT INTO file_hints VALUES (?1, ?2, ?3) ON CONFLICT (zone, ip) DO UPDATE SET region = ?3",
      {origin.zone.name(), ip, region_or_empty});
}

absl::StatusOr<StoredSetting> GetZoneSetting(Database& db, const Zone& zone, string_view name) {
  StoredSetting value = {.enabled = name != kRegionalTier};
  RETURN_IF_ERROR(db.Query("SELECT enabled, modified FROM switches WHERE zone = ? AND name = ?",
                           {zone.name(), name}, [&](const Row& row) {
                             value = {row.Int(0) != 0, row.Time(1)};
                           }));
  return value;
}

absl::Status SetZoneSetting(Database& db, const Zone& zone, string_view name,
                            const StoredSetting& value) {
  return db.Run(
      "INSERT INTO switches VALUES (?1, ?2, ?3, ?4) ON CONFLICT (zone, name) DO UPDATE SET enabled "
      "= ?3, modified = ?4",
      {zone.name(), name, value.enabled, value.modified});
}

absl::Status LoadZoneSettings(Database& db, const Zone& zone,
                              PersistentMap<Zone, ZoneSettings>& zone_settings) {
  const auto apply = [&](const Row& row) {
    const absl::StatusOr<Zone> stored = Zone::Parse(row.Text(0));
    if (!stored.ok()) return;
    const ZoneSettings* known = zone_settings.Find(*stored);
    ZoneSettings values = known == nullptr ? ZoneSettings() : *known;
    const bool enabled = row.Int(2) != 0;
    if (row.Text(1) == kTieredCaching) values.tiered_caching = enabled;
    if (row.Text(1) == kSmartTopology) values.smart_topology = enabled;
    if (row.Text(1) == kRegionalTier) values.regional_tier = enabled;
    if (values != ZoneSettings()) zone_settings.Set(*stored, values);
  };
  if (zone.empty()) {
    zone_settings = {};
    return db.Query("SELECT zone, name, enabled FROM switches", {}, apply);
  }
  zone_settings.Erase(zone);
  return db.Query("SELECT zone, name, enabled FROM switches WHERE zone = ?", {zone.name()}, apply);
}

}  // namespace uptier
