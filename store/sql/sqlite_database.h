// The Database driver for SQLite.

#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "store/sql/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace uptier {

// A connection to a SQLite file. Not thread-safe.
class SqliteDatabase final : public Database {
 public:
  // Opens the file at `path`. With Mode::kCreate, a missing file is created, readable by its owner
  // only.
  static absl::StatusOr<std::unique_ptr<SqliteDatabase>> Open(const Path& path, Mode mode);
  ~SqliteDatabase() override;

  std::string name() const override { return path_; }
  absl::Status Query(string_view sql, Parameters parameters,
                     absl::FunctionRef<void(const Row&)> visit) override;
  absl::Status RunScript(const char* sql) override;
  absl::StatusOr<size_t> SchemaVersion() override;
  absl::Status SetSchemaVersion(size_t version) override;
  absl::Status Preserve(size_t version) override;

  // Writes a consistent, compact copy to a new file, while other connections go on writing.
  absl::Status CopyTo(const Path& path);

 private:
  SqliteDatabase(Path path, sqlite3* handle) : path_(std::move(path)), handle_(handle) {}

  absl::Status Begin(Intent intent) override {
    return Run(intent == Intent::kWrite ? "BEGIN IMMEDIATE" : "BEGIN", {});
  }
  absl::Status End(bool commit) override { return Run(commit ? "COMMIT" : "ROLLBACK", {}); }
  absl::Status Check(int code) const;

  Path path_;
  sqlite3* handle_;
  absl::flat_hash_map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace uptier
