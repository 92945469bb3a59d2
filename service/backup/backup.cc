#include "service/backup/backup.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "base/os/digest.h"
#include "base/text.h"
#include "ipranges/feeds/range_files.h"
#include "service/config/config_file.h"
#include "service/config/setup.h"
#include "service/config/shrink_guard.h"
#include "store/replicas.h"
#include "store/schema.h"
#include "store/sql/sqlite_database.h"

namespace uptier {
namespace {

constexpr string_view kBackupFormat = "2";
constexpr string_view kFormatWithoutChecksum = "1";
constexpr size_t kPartBytes = size_t{8} << 20;

// Keys in the meta table.
constexpr string_view kFormatKey = "backup_format";
constexpr string_view kChecksumKey = "backup_sha256";
constexpr string_view kConfigKey = "config";
constexpr string_view kConfigSourceKey = "config_source";

constexpr char kFilesTable[] =
    "CREATE TABLE backup_files (name TEXT, part INTEGER, sha256 TEXT NOT NULL, data BLOB NOT NULL, "
    "PRIMARY KEY (name, part))";

// Adds a file to the backup. `name` is relative to the state folder.
absl::Status AddFile(Database& db, const Path& name, string_view bytes) {
  for (size_t part = 0; part == 0 || part * kPartBytes < bytes.size(); ++part) {
    const string_view data = bytes.substr(part * kPartBytes, kPartBytes);
    RETURN_IF_ERROR(db.Run("INSERT INTO backup_files VALUES (?, ?, ?, ?)",
                           {name.native(), part, Sha256(data), Bytes{data}}));
  }
  return absl::OkStatus();
}

absl::Status CopyFile(Database& db, const Path& name, const Path& from) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(from));
  return AddFile(db, name, bytes);
}

// Adds the files that the configuration names, and a configuration that names the copies.
absl::Status AddConfiguration(Database& db, absl::Time now) {
  ASSIGN_OR_RETURN(const std::string text, GetMeta(db, kConfigKey));
  if (text.empty()) {
    return BadInput("no service has run on this state, so there is nothing to start again");
  }
  ASSIGN_OR_RETURN(Config config, ParseConfig("the recorded configuration", text));
  // Someone may have broken a file since the service read it.
  Warnings ignored;
  const absl::StatusOr<std::shared_ptr<const Setup>> setup = Setup::Load(config, now, ignored);
  RETURN_IF_ERROR(Annotate(setup.ok() ? CheckNotShrunk(db, **setup) : setup.status(),
                           "the service could not start again from its files"));
  const StateFolder layout;
  absl::Status status;
  int count = 0;
  // Each file gets a folder of its own so that it can keep its name, since a geofeed's name gives
  // its vendor.
  const auto take = [&](std::string& path) {
    const Path copy = Path("files") / absl::StrCat(++count) / Path(path).filename();
    status.Update(CopyFile(db, layout.restored_config() / copy, path));
    path = copy;
  };
  config.ForEachFile(take);
  for (const std::string& spec : std::exchange(config.files.ranges, {})) {
    ASSIGN_OR_RETURN(std::vector<RangeFile> files, ExpandRangeSpec(spec));
    for (RangeFile& file : files) {
      take(file.path);
      config.files.ranges.push_back(file.ToSpec());
    }
  }
  RETURN_IF_ERROR(status);
  config.state = "..";
  config.record_folder.clear();  // A restored service must not record into the original's folder.
  RETURN_IF_ERROR(AddFile(db, ConfigFileIn(layout), FormatConfig(config)));

  // The original configuration file is kept for its comments. The service does not need it.
  ASSIGN_OR_RETURN(const std::string source, GetMeta(db, kConfigSourceKey));
  if (source.empty() || !Exists(source)) return absl::OkStatus();
  return CopyFile(db, layout.restored_config() / "original.toml", source);
}

absl::Status AddFeeds(Database& db, const StateFolder& state) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(state.feeds(), error)) {
    const absl::Status copied =
        CopyFile(db, StateFolder().feeds() / entry.path().filename(), entry.path());
    // A download's temporary file may vanish.
    if (!absl::IsNotFound(copied)) RETURN_IF_ERROR(copied);
  }
  return absl::OkStatus();
}

// Returns whether `file` is a backup, or is empty as mktemp leaves it.
bool MayReplace(const Path& file) {
  if (std::error_code ignored; file_size(file, ignored) == 0) return true;
  const auto db = SqliteDatabase::Open(file, Database::Mode::kExisting);
  return db.ok() && !GetMeta(**db, kFormatKey).value_or("").empty();
}

// Returns a SHA-256 of the schema and of every row but the one that holds the checksum. It goes by
// contents and not by bytes, so that the file can hold it.
absl::StatusOr<std::string> ChecksumOf(Database& db) {
  ASSIGN_OR_RETURN(const size_t schema, db.SchemaVersion());
  std::string checksum = absl::StrCat(schema);
  const auto add = [&](const Row& row) {
    for (const auto& [value] : row.values()) {
      const auto* number = std::get_if<int64_t>(&value);
      const std::string text = number != nullptr ? absl::StrCat(*number) : "";
      const auto* bytes = std::get_if<Bytes>(&value);
      const string_view cell = number != nullptr  ? text
                               : bytes != nullptr ? bytes->data
                                                  : std::get<string_view>(value);
      absl::StrAppend(&checksum, " ", value.index(), " ", cell.size(), " ", cell);
    }
    checksum = Sha256(checksum);
  };
  std::vector<std::string> tables;
  RETURN_IF_ERROR(
      db.Query("SELECT name, type, sql FROM sqlite_schema ORDER BY name", {}, [&](const Row& row) {
        add(row);
        if (row.Text(1) == "table") tables.push_back(row.Text(0));
      }));
  for (const std::string& table : tables) {
    // NOT INDEXED gives the order of the table's own key, in any version of SQLite.
    RETURN_IF_ERROR(
        db.Query(absl::StrCat("SELECT * FROM \"", absl::StrReplaceAll(table, {{"\"", "\"\""}}),
                              "\" NOT INDEXED"),
                 {}, [&](const Row& row) {
                   if (table != "meta" || row.Text(0) != kChecksumKey) add(row);
                 }));
  }
  return checksum;
}

absl::Status CheckIsBackup(Database& db) {
  const absl::StatusOr<std::string> format = GetMeta(db, kFormatKey);
  if (absl::IsDataLoss(format.status())) return format.status();
  if (format.value_or("").empty()) {
    return BadInput(db.name(), " is not a backup of uptier");
  }
  if (*format != kBackupFormat && *format != kFormatWithoutChecksum) {
    return BadInput(db.name(), " is a backup of format ", Quote(*format), ": upgrade uptier");
  }
  std::string integrity;
  RETURN_IF_ERROR(
      db.Query("PRAGMA integrity_check(1)", {}, [&](const Row& row) { integrity = row.Text(0); }));
  if (integrity == "ok") return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(db.name(), " is damaged: ", Quote(integrity)));
}

absl::Status CheckChecksum(Database& db) {
  ASSIGN_OR_RETURN(const std::string format, GetMeta(db, kFormatKey));
  ASSIGN_OR_RETURN(const std::string stated, GetMeta(db, kChecksumKey));
  if (format == kFormatWithoutChecksum && stated.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string found, ChecksumOf(db));
  return found == stated ? absl::OkStatus()
                         : absl::DataLossError(db.name() + " is damaged: its checksum is wrong");
}

absl::Status ExtractFile(Database& db, const std::string& name, const StateFolder& folder) {
  const Path relative = Path(name).lexically_normal();
  const Path top = relative.empty() ? "" : *relative.begin();
  bool sound = top == StateFolder().feeds() || top == StateFolder().restored_config();
  std::string bytes;
  RETURN_IF_ERROR(db.Query("SELECT sha256, data FROM backup_files WHERE name = ? ORDER BY part",
                           {name}, [&](const Row& row) {
                             const std::string data = row.Text(1);
                             sound = sound && Sha256(data) == row.Text(0);
                             bytes += data;
                           }));
  if (!sound) {
    return absl::DataLossError(absl::StrCat(db.name(), " is damaged, at ", Quote(name)));
  }
  RETURN_IF_ERROR(MakeFolder(folder.root / top, Access::kOwner));
  RETURN_IF_ERROR(MakeFolder((folder.root / relative).parent_path(), Access::kOwner));
  return WriteFile(folder.root / relative, bytes, Access::kOwner);
}

}  // namespace

absl::Status CopyToFile(Database& live, const Path& file) {
  if (auto* sqlite = dynamic_cast<SqliteDatabase*>(&live)) return sqlite->CopyTo(file);
  ASSIGN_OR_RETURN(const size_t schema, live.SchemaVersion());
  if (schema != Migrations().size())
    return BadInput(live.name(), " has schema version ", schema,
                    ": back it up with the release that runs on it");
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> copy,
                   SqliteDatabase::Open(file, Database::Mode::kCreate));
  RETURN_IF_ERROR(Migrate(*copy));
  return copy->Transaction([&] { return live.Snapshot([&] { return CopyState(live, *copy); }); });
}

absl::Status RecordConfig(Database& db, Config config) {
  config.database.clear();  // A backup goes into whichever store it is restored to.
  RETURN_IF_ERROR(SetMeta(db, kConfigSourceKey, config.source));
  return SetMeta(db, kConfigKey, FormatConfig(std::move(config)));
}

absl::Status WriteBackup(const StateFolder& state, const Path& file, absl::Time now,
                         absl::FunctionRef<absl::Status(const Path&)> check) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> live,
                   OpenDatabase(state, Database::Mode::kExisting));
  if (Exists(file) && !MayReplace(file)) {
    return BadInput(
        file.string(),
        " exists and is not a backup, so it is left alone: remove it, or give another name");
  }
  ASSIGN_OR_RETURN(const ScratchFolder scratch,
                   ScratchFolder::MakeIn(absolute(file).parent_path()));
  const Path draft = scratch.path() / "backup";
  RETURN_IF_ERROR(CopyToFile(*live, draft));
  ASSIGN_OR_RETURN(std::unique_ptr<SqliteDatabase> copy,
                   SqliteDatabase::Open(draft, Database::Mode::kExisting));
  RETURN_IF_ERROR(EraseTraffic(*copy));
  RETURN_IF_ERROR(copy->RunScript("VACUUM"));
  RETURN_IF_ERROR(copy->Transaction([&] {
    RETURN_IF_ERROR(copy->RunScript(kFilesTable));
    RETURN_IF_ERROR(SetMeta(*copy, kFormatKey, kBackupFormat));
    RETURN_IF_ERROR(AddConfiguration(*copy, now));
    RETURN_IF_ERROR(AddFeeds(*copy, state));
    ASSIGN_OR_RETURN(const std::string checksum, ChecksumOf(*copy));
    return SetMeta(*copy, kChecksumKey, checksum);
  }));
  copy.reset();
  RETURN_IF_ERROR(check(draft));
  return MoveIntoPlace(draft, file);
}

absl::Status UnpackBackup(const Path& file, const StateFolder& folder) {
  ASSIGN_OR_RETURN(const std::unique_ptr<SqliteDatabase> backup,
                   SqliteDatabase::Open(file, Database::Mode::kExisting));
  RETURN_IF_ERROR(CheckIsBackup(*backup));
  std::vector<std::string> names;
  RETURN_IF_ERROR(backup->Query("SELECT DISTINCT name FROM backup_files", {},
                                [&](const Row& row) { names.push_back(row.Text(0)); }));
  for (const std::string& name : names) RETURN_IF_ERROR(ExtractFile(*backup, name, folder));
  RETURN_IF_ERROR(CheckChecksum(*backup));

  RETURN_IF_ERROR(backup->CopyTo(folder.database()));
  ASSIGN_OR_RETURN(const std::unique_ptr<SqliteDatabase> state,
                   SqliteDatabase::Open(folder.database(), Database::Mode::kExisting));
  RETURN_IF_ERROR(state->RunScript("DROP TABLE backup_files"));
  RETURN_IF_ERROR(state->Run("DELETE FROM meta WHERE key IN (?, ?)", {kFormatKey, kChecksumKey}));
  return Migrate(*state);
}

}  // namespace uptier
