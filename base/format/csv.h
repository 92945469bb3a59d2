// Reads a CSV file with a header, as people and spreadsheets save it.
//
//   enum { kName, kAge };
//   constexpr CsvColumn kColumns[] = {{"name"}, {.name = "age", .optional = true}};
//   ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
//   RETURN_IF_ERROR(csv.ForEachRow([&] { return Greet(csv[kName]); }));

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/format/csv_record.h"
#include "base/format/fields.h"
#include "base/format/text_stream.h"
#include "base/geo.h"
#include "base/status.h"

namespace uptier {

// A column that the caller wants, found by its name or its alias.
struct CsvColumn {
  string_view name;
  string_view alias;
  bool optional = false;
};

// A reader of a CSV file's rows. It finds the header and the delimiter by looking for the required
// columns, so a title may stand above the header. Headers match without regard to case, spaces or
// punctuation, in any order, and unknown ones are ignored. Every error begins with the file and the
// line.
class CsvReader {
 public:
  // Reads `stream` as far as the end of the header. `columns` must outlive the reader.
  static absl::StatusOr<CsvReader> Open(TextStream stream, std::span<const CsvColumn> columns);

  // Calls `read_row` on each row. The first bad row ends the reading.
  absl::Status ForEachRow(absl::FunctionRef<absl::Status()> read_row);

  // Calls `read_row` on each row, and passes each bad row's error to `skip`. Returns an error only
  // if the file is unreadable. A `shortcut` may read runs of rows by itself, and is offered more
  // text for as long as it takes nearly all that it is offered.
  absl::Status ForEachRow(absl::FunctionRef<absl::Status()> read_row,
                          absl::FunctionRef<void(const absl::Status&)> skip,
                          std::optional<Shortcut> shortcut = std::nullopt);

  // Returns a column's position among a record's fields, or npos if the file lacks the column. A
  // shortcut needs this to read rows by itself.
  size_t PositionOf(size_t column) const { return positions_[column]; }
  size_t field_count() const { return header_.size(); }
  char delimiter() const { return records_.delimiter(); }

  // Returns the current row's value for `column`, an index into `columns`, or "" if the file has no
  // such column.
  string_view operator[](size_t column) const {
    const std::vector<string_view>& fields = records_.record().fields();
    return positions_[column] < fields.size() ? fields[positions_[column]] : string_view();
  }

  // Returns the column's value, or "" if that is a placeholder such as NULL.
  string_view Optional(size_t column) const {
    return IsMissingValue((*this)[column]) ? "" : (*this)[column];
  }

  // Returns the column's value as a number. An error names the column.
  absl::StatusOr<double> Number(size_t column, NumberRange range) const;

  // Returns the column's value as a whole number, or `fallback` if the value is missing.
  absl::StatusOr<uint32_t> WholeNumber(size_t column, NumberRange range, uint32_t fallback) const;

  // Returns the location that two columns hold, or nullopt if both are empty.
  absl::StatusOr<std::optional<Location>> Coordinates(size_t latitude, size_t longitude) const;

  const std::string& source() const { return records_.source(); }
  size_t line() const { return records_.line(); }
  size_t lines_in_row() const { return records_.record().lines(); }

 private:
  CsvReader(RecordReader records, std::span<const CsvColumn> columns);

  absl::Status Walk(absl::FunctionRef<absl::Status()> read_row,
                    absl::FunctionRef<absl::Status(absl::Status)> on_bad_row,
                    std::optional<Shortcut> shortcut = std::nullopt);
  absl::Status TakeShortcut(Shortcut shortcut);
  absl::Status ReadHeader();
  absl::Status CheckShape() const;
  bool RepeatsHeader() const;

  RecordReader records_;
  std::span<const CsvColumn> columns_;
  // Each column's position within a record, or npos.
  std::vector<size_t> positions_;
  std::vector<std::string> header_;
  size_t required_fields_ = 0;
};

}  // namespace uptier
