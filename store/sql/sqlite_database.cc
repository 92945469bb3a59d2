#include "store/sql/sqlite_database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"

namespace uptier {
namespace {

constexpr int kBusyTimeoutMs = 10'000;
constexpr int64_t kApplicationId = 0x75707472;  // "uptr"

// A null pointer would bind NULL in place of an empty value.
const char* NonNull(string_view text) { return text.empty() ? "" : text.data(); }

int Bind(sqlite3_stmt* statement, int index, const Parameter& parameter) {
  if (const auto* number = std::get_if<int64_t>(&parameter.value)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* text = std::get_if<string_view>(&parameter.value)) {
    return sqlite3_bind_text64(statement, index, NonNull(*text), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  const string_view bytes = std::get<Bytes>(parameter.value).data;
  return sqlite3_bind_blob64(statement, index, NonNull(bytes), bytes.size(), SQLITE_STATIC);
}

// SQLite would create the file readable by all. Its journals take the mode of the file.
void CreatePrivately(const Path& path) {
  if (const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); fd >= 0) {
    close(fd);
  }
}

Parameter ValueAt(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_INTEGER) return sqlite3_column_int64(statement, column);
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  const string_view bytes(data, sqlite3_column_bytes(statement, column));
  return type == SQLITE_BLOB ? Parameter(Bytes{bytes}) : Parameter(bytes);
}

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteDatabase>> SqliteDatabase::Open(const Path& path, Mode mode) {
  if (mode == Mode::kCreate) {
    CreatePrivately(path);
  } else if (!Exists(path)) {
    return absl::NotFoundError(absl::StrCat(path.string(), ": there is no such file"));
  }
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  std::unique_ptr<SqliteDatabase> database(new SqliteDatabase(path, handle));
  RETURN_IF_ERROR(database->Check(code));
  sqlite3_busy_timeout(handle, kBusyTimeoutMs);
  // Keeping the write-ahead log and its index lets the service start, and read, on a full disk.
  int persist = 1;
  sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);
  RETURN_IF_ERROR(database->RunScript(
      // Debian's default would overwrite each deleted round with zeros, and so double the writing.
      "PRAGMA secure_delete = FAST; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = "
      "67108864"));
  return database;
}

SqliteDatabase::~SqliteDatabase() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(handle_);
}

absl::Status SqliteDatabase::Check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return absl::OkStatus();
  const std::string file = path_.filename();
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
    return absl::DataLossError(
        absl::StrCat(path_.string(), " is damaged, or is not uptier's: ", sqlite3_errstr(code)));
  }
  if (code == SQLITE_FULL) {
    return absl::UnavailableError(absl::StrCat("cannot write ", file, ": the disk is full"));
  }
  if (code == SQLITE_IOERR) {
    return absl::UnavailableError(
        absl::StrCat("cannot use ", file, ": the disk is full or failing"));
  }
  return absl::UnavailableError(absl::StrCat(file, ": ", sqlite3_errmsg(handle_)));
}

absl::Status SqliteDatabase::RunScript(const char* sql) {
  return Check(sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr));
}

absl::Status SqliteDatabase::Query(string_view sql, Parameters parameters,
                                   absl::FunctionRef<void(const Row&)> visit) {
  sqlite3_stmt*& cached = statements_[sql];
  if (cached == nullptr) {
    RETURN_IF_ERROR(Check(
        sqlite3_prepare_v2(handle_, sql.data(), static_cast<int>(sql.size()), &cached, nullptr)));
  }
  sqlite3_stmt* const statement = cached;
  const absl::Cleanup reset = [statement] {
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
  };
  int index = 0;
  for (const Parameter& parameter : parameters) {
    RETURN_IF_ERROR(Check(Bind(statement, ++index, parameter)));
  }
  int code = 0;
  for (std::vector<Parameter> values; (code = sqlite3_step(statement)) == SQLITE_ROW;
       values.clear()) {
    for (int column = 0; column < sqlite3_column_count(statement); ++column)
      values.push_back(ValueAt(statement, column));
    visit(Row(values));
  }
  return Check(code);
}

absl::StatusOr<size_t> SqliteDatabase::SchemaVersion() {
  ASSIGN_OR_RETURN(const int64_t tables, QueryInt("SELECT count(*) FROM sqlite_schema"));
  ASSIGN_OR_RETURN(const int64_t application, QueryInt("PRAGMA application_id"));
  if (tables > 0 && application != kApplicationId)
    return BadInput(name(), " is not uptier's database");
  return QueryInt("PRAGMA user_version");
}

absl::Status SqliteDatabase::SetSchemaVersion(size_t version) {
  return RunScript(
      absl::StrCat("PRAGMA application_id = ", kApplicationId, "; PRAGMA user_version = ", version)
          .c_str());
}

absl::Status SqliteDatabase::Preserve(size_t version) {
  ASSIGN_OR_RETURN(const ScratchFolder scratch,
                   ScratchFolder::MakeIn(absolute(path_).parent_path()));
  RETURN_IF_ERROR(CopyTo(scratch.path() / "copy"));
  return MoveIntoPlace(scratch.path() / "copy", absl::StrCat(name(), ".before-v", version));
}

absl::Status SqliteDatabase::CopyTo(const Path& path) {
  CreatePrivately(path);
  return Annotate(Run("VACUUM INTO ?", {path.native()}), "copying to " + path.string());
}

}  // namespace uptier
