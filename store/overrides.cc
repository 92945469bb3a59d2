#include "store/overrides.h"

#include "store/origins.h"
#include "store/pins.h"
#include "store/purges.h"
#include "store/zones.h"

namespace uptier {
namespace {

// For more edited ids than this, four scans are likely quicker than three queries for each id.
constexpr size_t kMostIdsReadSingly = 5000;

absl::Status LoadOne(Database& db, const OriginId& id, Overrides& overrides) {
  if (!id.named() && id.address == AnyAddress())
    return LoadZoneSettings(db, id.zone, overrides.zone_settings);
  ASSIGN_OR_RETURN(const std::optional<StoredHint> hint, FindHint(db, id));
  hint ? overrides.hints.Set(hint->origin, hint->region) : overrides.hints.Set(id, "");
  ASSIGN_OR_RETURN(const NamedPin pin, FindPin(db, id));
  overrides.origin_pins.Set(id, pin);
  if (!id.named()) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::optional<NamedOrigin> origin, FindOrigin(db, id.hostname));
  if (origin)
    RETURN_IF_ERROR(LoadPurgeRows(db, overrides.origins.Find({.hostname = id.hostname}), *origin));
  origin ? overrides.origins.Put(*std::move(origin)) : overrides.origins.Erase(id.hostname);
  return absl::OkStatus();
}

}  // namespace

absl::Status LoadOverrides(Database& db, Overrides& overrides) {
  ASSIGN_OR_RETURN(const std::vector<StoredHint> hints, ListHints(db, {}));
  overrides.hints = {};
  for (const StoredHint& hint : hints) overrides.hints.Set(hint.origin, hint.region);
  ASSIGN_OR_RETURN(std::vector<NamedOrigin> origins, ListOrigins(db, {}));
  overrides.origins = {};
  for (NamedOrigin& origin : origins) {
    RETURN_IF_ERROR(LoadPurgeRows(db, nullptr, origin));
    overrides.origins.Put(std::move(origin));
  }
  ASSIGN_OR_RETURN(overrides.origin_pins, LoadPins(db));
  return LoadZoneSettings(db, {}, overrides.zone_settings);
}

absl::Status LoadEdited(Database& db, std::span<const OriginId> edited, Overrides& overrides) {
  if (edited.size() > kMostIdsReadSingly) return LoadOverrides(db, overrides);
  for (const OriginId& id : edited) RETURN_IF_ERROR(LoadOne(db, id, overrides));
  return absl::OkStatus();
}

}  // namespace uptier
