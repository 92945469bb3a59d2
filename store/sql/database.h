// One connection to SQLite or to PostgreSQL. Statements are in the SQL that both take, with
// SQLite's marks for parameters: ? or ?1.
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

// A statement's parameter. It borrows what it is made from. Times are stored as Unix microseconds.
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

// Its values last until the visit ends. NULL reads as 0 or "".
class Row {
 public:
  explicit Row(Parameters values) : values_(values) {}

  Parameters values() const { return values_; }
  int64_t Int(int column) const;
  absl::Time Time(int column) const { return absl::FromUnixMicros(Int(column)); }
  std::string Text(int column) const;  // Binary values too.

 private:
  Parameters values_;
};

// Not thread-safe. A full disk or a lost server is Unavailable, and a damaged file is DataLoss.
class Database {
 public:
  enum class Mode { kExisting, kCreate };

  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  // For messages. It holds no password.
  virtual std::string name() const = 0;

  virtual absl::Status Query(string_view sql, Parameters parameters,
                             absl::FunctionRef<void(const Row&)> visit) = 0;
  absl::Status Run(string_view sql, Parameters parameters);

  // The first column of the last row, or 0 if there is no row.
  absl::StatusOr<int64_t> QueryInt(string_view sql, Parameters parameters = {});

  // Any number of statements, with no parameters, in SQLite's dialect.
  virtual absl::Status RunScript(const char* sql) = 0;

  // All of `work` is durable if this succeeds. No other connection writes meanwhile. If the
  // connection is lost at the very end, it may have been committed although this fails.
  absl::Status Transaction(absl::FunctionRef<absl::Status()> work) {
    return Within(Intent::kWrite, work);
  }

  // `work` only reads, and sees one moment throughout.
  absl::Status Snapshot(absl::FunctionRef<absl::Status()> work) {
    return Within(Intent::kRead, work);
  }

  // 0 if it is empty. It refuses another program's database.
  virtual absl::StatusOr<size_t> SchemaVersion() = 0;
  virtual absl::Status SetSchemaVersion(size_t version) = 0;

  // Keeps a copy from before a migration to `version`, where there is a place for one.
  virtual absl::Status Preserve(size_t version) = 0;

 protected:
  enum class Intent { kRead, kWrite };
  virtual absl::Status Begin(Intent intent) = 0;
  virtual absl::Status End(bool commit) = 0;

 private:
  absl::Status Within(Intent intent, absl::FunctionRef<absl::Status()> work);
};

// As against a fault of what was asked.
inline bool IsStoreFault(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDataLoss(status);
}

}  // namespace uptier
