#include "store/schema.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "store/pins.h"

namespace uptier {
namespace {

// The scripts are in SQLite's dialect, which the PostgreSQL driver translates. Times are Unix
// microseconds. Three released names differ from the code's: `switches` holds zone settings,
// `versions.controls` is the operator state, and `versions.seats` is the sticky choices.
constexpr const char* kMigrations[] = {R"sql(
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('state_id', lower(hex(randomblob(8))));

CREATE TABLE hints (
  zone TEXT COLLATE NOCASE, ip TEXT, region TEXT NOT NULL, modified INTEGER NOT NULL,
  PRIMARY KEY (zone, ip)) WITHOUT ROWID;

-- The hints file as it was last read, so that only later edits to it are applied.
CREATE TABLE file_hints (
  zone TEXT COLLATE NOCASE, ip TEXT, region TEXT NOT NULL,
  PRIMARY KEY (zone, ip)) WITHOUT ROWID;

CREATE TABLE switches (
  zone TEXT COLLATE NOCASE, name TEXT, enabled INTEGER NOT NULL, modified INTEGER NOT NULL,
  PRIMARY KEY (zone, name)) WITHOUT ROWID;

CREATE TABLE tokens (
  id TEXT PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, role TEXT NOT NULL, subject TEXT NOT NULL,
  label TEXT NOT NULL, created INTEGER NOT NULL, revoked INTEGER NOT NULL);

-- Values named by their SHA-256, as stored.proto describes them.
CREATE TABLE blobs (digest TEXT, part INTEGER, data BLOB NOT NULL, PRIMARY KEY (digest, part));

-- The last four columns name blobs. With the hints and switches, they are the whole plan.
CREATE TABLE versions (
  version INTEGER PRIMARY KEY, time INTEGER NOT NULL, cause TEXT NOT NULL,
  fleet TEXT NOT NULL, ranges TEXT NOT NULL, aggregate TEXT NOT NULL, controls TEXT NOT NULL);

CREATE TABLE moves (
  id INTEGER PRIMARY KEY, time INTEGER NOT NULL, version INTEGER NOT NULL,
  zone TEXT COLLATE NOCASE NOT NULL, ip TEXT NOT NULL, region TEXT NOT NULL,
  old_tiers TEXT NOT NULL, new_tiers TEXT NOT NULL, reason TEXT NOT NULL);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY, time INTEGER NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
  zone TEXT COLLATE NOCASE NOT NULL, detail TEXT NOT NULL);
)sql",
                                       R"sql(
-- From this version on, an `ip` column may hold a hostname. stored.proto describes each `record`.
CREATE TABLE origins (hostname TEXT PRIMARY KEY, zone TEXT COLLATE NOCASE NOT NULL, record BLOB NOT NULL);
CREATE INDEX origins_by_zone ON origins (zone);

-- The origins file as it was last read.
CREATE TABLE file_origins (hostname TEXT PRIMARY KEY, zone TEXT NOT NULL, record BLOB NOT NULL);

CREATE TABLE retired_hostnames (hostname TEXT PRIMARY KEY, generation INTEGER NOT NULL)
  WITHOUT ROWID;

-- Names a blob, or is empty if there are no seats.
ALTER TABLE versions ADD COLUMN seats TEXT NOT NULL DEFAULT '';
)sql",
                                       R"sql(
CREATE TABLE events (
  id INTEGER PRIMARY KEY, time INTEGER NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
  enforced INTEGER NOT NULL, action TEXT NOT NULL, evidence TEXT NOT NULL);

-- Each webhook's secret is derived from this.
INSERT INTO meta VALUES ('webhook_key', lower(hex(randomblob(32))));

-- The rest is used by replicas only, and is not in a backup. replicas.h describes it.
CREATE TABLE changes (version INTEGER PRIMARY KEY, zone TEXT NOT NULL, entries TEXT NOT NULL);
CREATE TABLE leader (holder TEXT NOT NULL, token INTEGER NOT NULL, expires INTEGER NOT NULL);
INSERT INTO leader VALUES ('', 0, 0);
CREATE TABLE mail (id INTEGER PRIMARY KEY, sender TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE samples (id INTEGER, part INTEGER, size INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (id, part));
CREATE TABLE feed_files (name TEXT PRIMARY KEY, sha256 TEXT NOT NULL, data BLOB NOT NULL);
)sql",
                                       R"sql(
-- pins.h describes this. `versions.controls` no longer has the pins of origins.
CREATE TABLE pins (
  zone TEXT COLLATE NOCASE, ip TEXT, version INTEGER, primary_pop TEXT NOT NULL,
  fallback_pop TEXT NOT NULL, PRIMARY KEY (zone, ip, version)) WITHOUT ROWID;

CREATE INDEX moves_by_zone ON moves (zone, id);
CREATE INDEX moves_by_ip ON moves (ip, id);
CREATE INDEX audit_by_zone ON audit (zone, id);

-- When each hostname was retired, or 0 if that is not known.
ALTER TABLE retired_hostnames ADD COLUMN time INTEGER NOT NULL DEFAULT 0;

-- Origins that were deleted a short while ago, each with the region of its hint.
CREATE TABLE deleted_origins (
  hostname TEXT PRIMARY KEY, zone TEXT NOT NULL, record BLOB NOT NULL, region TEXT NOT NULL,
  time INTEGER NOT NULL);

-- The sizes that the guard against a shrunken file starts from.
INSERT INTO meta SELECT 'rows origins', CAST(count(*) AS TEXT) FROM file_origins WHERE true
  ON CONFLICT (key) DO NOTHING;
INSERT INTO meta SELECT 'rows hints', CAST(count(*) AS TEXT) FROM file_hints WHERE true
  ON CONFLICT (key) DO NOTHING;

-- The rest is used by replicas only.
DROP TABLE changes;
CREATE TABLE changes (version INTEGER PRIMARY KEY, new_inputs INTEGER NOT NULL, edited TEXT NOT NULL);
CREATE TABLE sample_counts (pop TEXT PRIMARY KEY, samples INTEGER NOT NULL);
)sql",
                                       R"sql(
-- purges.h describes this. `key` is 64 bits, stored as a signed number.
CREATE TABLE purges (
  hostname TEXT, serial INTEGER, key INTEGER NOT NULL, prefix_bytes INTEGER NOT NULL,
  soft INTEGER NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (hostname, serial)) WITHOUT ROWID;
)sql",
                                       R"sql(
CREATE INDEX moves_by_time ON moves (time, version);
CREATE INDEX retired_hostnames_by_time ON retired_hostnames (time);

-- The rest is not in a backup. traffic_journal.h and traffic.h describe it.
CREATE TABLE traffic_batches (
  node TEXT, series TEXT, batch INTEGER NOT NULL, time INTEGER NOT NULL,
  PRIMARY KEY (node, series)) WITHOUT ROWID;
CREATE TABLE traffic_journal (end_offset INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE traffic_offsets (appended INTEGER NOT NULL, claimed INTEGER NOT NULL, summed INTEGER NOT NULL);
INSERT INTO traffic_offsets VALUES (0, 0, 0);

CREATE TABLE traffic (
  step INTEGER, scope TEXT, start INTEGER, level INTEGER NOT NULL, summed INTEGER NOT NULL,
  data BLOB NOT NULL, PRIMARY KEY (step, scope, start));
CREATE INDEX traffic_by_start ON traffic (step, start, level);
CREATE TABLE traffic_overflows (
  step INTEGER, level INTEGER, start INTEGER, PRIMARY KEY (step, level, start)) WITHOUT ROWID;
)sql",
                                       R"sql(
-- layers.h describes this. A blob with no row here is a whole value.
CREATE TABLE layers (digest TEXT PRIMARY KEY, base TEXT NOT NULL, cost INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX layers_by_base ON layers (base);
)sql"};

// The schema version that has the pins table.
constexpr size_t kPinsVersion = 4;
// The schema version that has the traffic tables.
constexpr size_t kTrafficVersion = 6;

absl::StatusOr<size_t> VersionOf(Database& db, size_t newest) {
  ASSIGN_OR_RETURN(const size_t version, db.SchemaVersion());
  if (version <= newest) return version;
  return BadInput(db.name(), " has schema version ", version, ", and this uptier knows only up to ",
                  newest, ": upgrade uptier");
}

}  // namespace

absl::Status CopyState(Database& from, Database& to) {
  for (const string_view table :
       {"meta", "hints", "file_hints", "switches", "tokens", "blobs", "versions", "moves", "audit",
        "origins", "file_origins", "retired_hostnames", "events", "pins", "deleted_origins",
        "purges", "layers"}) {
    RETURN_IF_ERROR(to.Run(absl::StrCat("DELETE FROM ", table), {}));
    absl::Status copied;
    const auto copy = [&](const Row& row) {
      const std::vector<string_view> marks(row.values().size(), "?");
      if (copied.ok())
        copied = to.Run(
            absl::StrCat("INSERT INTO ", table, " VALUES (", absl::StrJoin(marks, ", "), ")"),
            row.values());
    };
    if (table != "blobs") {
      RETURN_IF_ERROR(from.Query(absl::StrCat("SELECT * FROM ", table), {}, copy));
    } else {  // One blob at a time, since together they may not fit into memory.
      std::vector<std::string> digests;
      RETURN_IF_ERROR(from.Query("SELECT DISTINCT digest FROM blobs", {},
                                 [&](const Row& row) { digests.push_back(row.Text(0)); }));
      for (const std::string& digest : digests)
        RETURN_IF_ERROR(from.Query("SELECT * FROM blobs WHERE digest = ?", {digest}, copy));
    }
    RETURN_IF_ERROR(copied);
  }
  return absl::OkStatus();
}

absl::Status EraseTraffic(Database& db) {
  ASSIGN_OR_RETURN(const size_t version, db.SchemaVersion());
  if (version < kTrafficVersion) return absl::OkStatus();
  return db.RunScript(
      "DELETE FROM traffic; DELETE FROM traffic_overflows; DELETE FROM traffic_journal; DELETE "
      "FROM traffic_batches; UPDATE traffic_offsets SET appended = 0, claimed = 0, summed = 0");
}

std::span<const char* const> Migrations() { return kMigrations; }

absl::Status Migrate(Database& db, std::span<const char* const> migrations) {
  ASSIGN_OR_RETURN(const size_t found, VersionOf(db, migrations.size()));
  if (found == migrations.size()) return absl::OkStatus();
  if (found > 0) RETURN_IF_ERROR(db.Preserve(migrations.size()));
  return db.Transaction([&]() -> absl::Status {
    // Read again under the lock, in case another process got here first.
    ASSIGN_OR_RETURN(const size_t version, VersionOf(db, migrations.size()));
    for (const char* script : migrations.subspan(version)) RETURN_IF_ERROR(db.RunScript(script));
    if (version > 0 && version < kPinsVersion && migrations.size() >= kPinsVersion)
      RETURN_IF_ERROR(MigratePins(db));
    return db.SetSchemaVersion(migrations.size());
  });
}

}  // namespace uptier
