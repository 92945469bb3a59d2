#include "store/pins.h"

#include "store/blobs.h"
#include "store/codec/codec.h"

namespace uptier {

absl::Status SetPin(Database& db, const OriginId& origin, const NamedPin& pin, uint64_t version) {
  return db.Run("INSERT INTO pins VALUES (?, ?, ?, ?, ?)",
                {origin.zone.name(), origin.name(), version, pin.primary, pin.fallback});
}

absl::StatusOr<std::vector<OriginId>> ReplacePins(Database& db, const OriginPins& before,
                                                  const OriginPins& after, uint64_t version) {
  std::vector<OriginId> changed;
  for (const auto& [origin, pin] : before.all()) {
    if (after.Of(origin).empty()) changed.push_back(origin);
  }
  for (const auto& [origin, pin] : after.all()) {
    if (before.Of(origin) != pin) changed.push_back(origin);
  }
  for (const OriginId& origin : changed)
    RETURN_IF_ERROR(SetPin(db, origin, after.Of(origin), version));
  return changed;
}

absl::StatusOr<NamedPin> FindPin(Database& db, const OriginId& origin) {
  NamedPin pin;
  RETURN_IF_ERROR(db.Query(
      "SELECT primary_pop, fallback_pop FROM pins WHERE zone = ? AND ip = ? ORDER BY version DESC "
      "LIMIT 1",
      {origin.zone.name(), origin.name()}, [&](const Row& row) {
        pin = {row.Text(0), row.Text(1)};
      }));
  return pin;
}

absl::StatusOr<OriginPins> LoadPins(Database& db, uint64_t version) {
  OriginPins pins;
  bool damaged = false;
  RETURN_IF_ERROR(db.Query(
      "SELECT zone, ip, primary_pop, fallback_pop FROM pins WHERE version <= ? ORDER BY version",
      {version}, [&](const Row& row) {
        const absl::StatusOr<OriginId> origin = OriginId::Parse(row.Text(1), row.Text(0));
        damaged |= !origin.ok();
        if (origin.ok()) pins.Set(*origin, {row.Text(2), row.Text(3)});
      }));
  if (damaged) return Undecodable();
  return pins;
}

absl::Status MigratePins(Database& db) {
  std::vector<std::pair<uint64_t, std::string>> states;  // Each with the version that it began at.
  RETURN_IF_ERROR(
      db.Query("SELECT version, controls FROM versions ORDER BY version", {}, [&](const Row& row) {
        if (states.empty() || states.back().second != row.Text(1))
          states.emplace_back(row.Int(0), row.Text(1));
      }));
  OriginPins before;
  for (const auto& [version, digest] : states) {
    const absl::StatusOr<Blob> blob = GetBlob(db, digest);
    // Damage to an old version costs only the rollback to it, as it did before.
    if (absl::IsDataLoss(blob.status()) && version != states.back().first) continue;
    RETURN_IF_ERROR(blob.status());
    ASSIGN_OR_RETURN(OriginPins after, DecodeSchema3Pins(*blob));
    RETURN_IF_ERROR(ReplacePins(db, before, after, version).status());
    before = std::move(after);
  }
  return absl::OkStatus();
}

}  // namespace uptier
