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

struct CsvColumn {
  string_view name;
  string_view alias;
  bool optional = false;
};

// Finds the header and the delimiter by looking for the required columns, so a title may stand
// above them. Headers match without regard to case, spaces or punctuation, in any order, and
// unknown ones are ignored. Every error begins with the file and the line.
class CsvReader {
 public:
  // `columns` must outlive the reader.
  static absl::StatusOr<CsvReader> Open(TextStream stream, std::span<const CsvColumn> columns);

  // Calls `read_row` on each row. The first bad row ends the reading.
  absl::Status ForEachRow(absl::FunctionRef<absl::Status()> read_row);

  // The same, but bad rows are passed to `skip`. Only an unreadable file is an error. A `shortcut`
  // may take runs of rows off its hands, and is offered more text for as long as it takes what it
  // gets.
  absl::Status ForEachRow(absl::FunctionRef<absl::Status()> read_row,
                          absl::FunctionRef<void(const absl::Status&)> skip,
                          std::optional<Shortcut> shortcut = std::nullopt);

  // For a shortcut: where a column is among the fields, or npos.
  size_t PositionOf(size_t column) const { return positions_[column]; }
  size_t field_count() const { return header_.size(); }
  char delimiter() const { return records_.delimiter(); }

  // The current row's value, by index into `columns`. "" if the file has no such column.
  string_view operator[](size_t column) const {
    const std::vector<string_view>& fields = records_.record().fields();
    return positions_[column] < fields.size() ? fields[positions_[column]] : string_view();
  }

  // The same, but "" for a placeholder such as NULL.
  string_view Optional(size_t column) const {
    return IsMissingValue((*this)[column]) ? "" : (*this)[column];
  }

  // That value as a number. An error names the column.
  absl::StatusOr<double> Number(size_t column, NumberRange range) const;

  // The same, but whole, and `fallback` if it is missing.
  absl::StatusOr<uint32_t> WholeNumber(size_t column, NumberRange range, uint32_t fallback) const;

  // The place that two columns give, or nothing if both are empty.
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
  std::vector<size_t> positions_;  // Of each column within a record, or npos.
  std::vector<std::string> header_;
  size_t required_fields_ = 0;
};

}  // namespace uptier
