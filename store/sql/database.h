// The interface that the SQLite and PostgreSQL drivers share. Statements must be in the SQL that
// both accept, with SQLite's placeholders for parameters: ? or ?1.
//
//   RETURN_IF_ERROR(db.Run("DELETE FROM hints WHERE zone = ?", {zone}));
//   RETURN_IF_ERROR(db.Query("SELECT ip FROM hints", {}, [&](const Row& row) { Use(row); }));

#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/os/files.h"
#include "base/status.h"

namespace uptier {

// Marks a parameter as binary, not text.
struct Bytes {
  string_view data;
};

// A statement's parameter. It does not own its text or bytes. Times are stored as Unix
// microseconds.
struct Parameter {
  Parameter(std::integral auto number) : value(static_cast<int64_t>(number)) {}
  Parameter(absl::Time time) : value(absl::ToUnixMicros(time)) {}
  Parameter(string_view text) : value(text) {}
  Parameter(const std::string& text) : value(string_view(text)) {}
  Parameter(const char* text) : value(string_view(text)) {}
  Parameter(Bytes bytes) : value(bytes) {}

  std::variant<int64_t, string_view, Bytes> value;
};

using Parameters = absl::Span<const Parameter>;

// One row of a query's result. It is valid only during the call of `visit` that receives it. NULL
// reads as 0 or "".
class Row {
 public:
  explicit Row(Parameters values) : values_(values) {}

  Parameters values() const { return values_; }
  int64_t Int(int column) const;
  absl::Time Time(int column) const { return absl::FromUnixMicros(Int(column)); }
  std::string Text(int column) const;  // Also reads binary values.

 private:
  Parameters values_;
};

// One connection to a database. Not thread-safe.
//
// Methods return Unavailable for a full disk or a lost server, and DataLoss for a damaged file.
class Database {
 public:
  enum class Mode { kExisting, kCreate };

  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  // Returns the database's name for use in messages. The name holds no password.
  virtual std::string name() const = 0;

  // Runs one statement, and calls `visit` on each row of its result.
  virtual absl::Status Query(string_view sql, Parameters parameters,
                             absl::FunctionRef<void(const Row&)> visit) = 0;

  // Runs one statement, and ignores any rows.
  absl::Status Run(string_view sql, Parameters parameters);

  // Returns the first column of the result's last row, or 0 if there is no row.
  absl::StatusOr<int64_t> QueryInt(string_view sql, Parameters parameters = {});

  // Runs any number of statements, which are in SQLite's dialect and have no parameters.
  virtual absl::Status RunScript(const char* sql) = 0;

  // Runs `work` in a transaction, during which no other connection's transaction writes. If this
  // returns OK, all of `work` is durable. If the connection is lost during the commit, this returns
  // an error although `work` may have been committed.
  absl::Status Transaction(absl::FunctionRef<absl::Status()> work) {
    return Within(Intent::kWrite, work);
  }

  // Runs `work`, which must only read, on a consistent view of the database.
  absl::Status Snapshot(absl::FunctionRef<absl::Status()> work) {
    return Within(Intent::kRead, work);
  }

  // Returns the schema version, which is 0 for an empty database. Returns an error for another
  // program's database.
  virtual absl::StatusOr<size_t> SchemaVersion() = 0;
  virtual absl::Status SetSchemaVersion(size_t version) = 0;

  // Saves a copy of the database before it is migrated to `version`. Does nothing on PostgreSQL.
  virtual absl::Status Preserve(size_t version) = 0;

 protected:
  enum class Intent { kRead, kWrite };
  virtual absl::Status Begin(Intent intent) = 0;
  virtual absl::Status End(bool commit) = 0;

 private:
  absl::Status Within(Intent intent, absl::FunctionRef<absl::Status()> work);
};

// Returns whether `status` reports a failure of the store, and not a fault in the request.
inline bool IsStoreFault(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDataLoss(status);
}

}  // namespace uptier
