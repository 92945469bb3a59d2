// Finds a row's values by the names of their columns. A row is a line of a CSV file under its
// header, or a JSON object's values under their keys.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/format/fields.h"
#include "base/geo.h"
#include "base/status.h"

namespace uptier {

// A column that the caller wants, found by its name or its alias.
struct CsvColumn {
  string_view name;
  string_view alias;
  bool optional = false;
  // Names that serve if the header has neither `name` nor `alias`. The first that it has is used.
  std::span<const string_view> substitutes;
};

// Returns the names of the required columns that `header` lacks.
std::vector<string_view> MissingColumns(std::span<const string_view> header,
                                        std::span<const CsvColumn> columns);

// One row's values. Names match without regard to case, spaces or punctuation, in any order, and
// unknown ones are ignored. A `column` is an index into `columns`, and an error names the column.
class NamedFields {
 public:
  // `columns` must outlive this object. `comma_delimited` is as ParseNumber takes it.
  NamedFields(std::span<const CsvColumn> columns, bool comma_delimited)
      : columns_(columns), comma_delimited_(comma_delimited) {}

  // Finds the columns in `header`. One that is given twice, or mistyped, is an error.
  absl::Status SetHeader(std::span<const string_view> header);

  // Sets the row's values, in the header's order. They are not copied.
  void SetFields(std::span<const string_view> fields) { fields_ = fields; }

  // Returns a column's position in the header, or npos if the header lacks the column.
  size_t PositionOf(size_t column) const { return positions_[column]; }

  // Returns the column's value, or "" if the row has none.
  string_view operator[](size_t column) const {
    return positions_[column] < fields_.size() ? fields_[positions_[column]] : string_view();
  }

  // Returns the column's value, or "" if that is a placeholder such as NULL.
  string_view Optional(size_t column) const {
    return IsMissingValue((*this)[column]) ? "" : (*this)[column];
  }

  absl::StatusOr<double> Number(size_t column, NumberRange range) const;

  // Returns the column's value as a whole number, or `fallback` if the value is missing.
  absl::StatusOr<uint32_t> WholeNumber(size_t column, NumberRange range, uint32_t fallback) const;

  // Returns the location that two columns hold, or nullopt if both are empty.
  absl::StatusOr<std::optional<Location>> Coordinates(size_t latitude, size_t longitude) const;

 protected:
  std::span<const CsvColumn> columns() const { return columns_; }

  // Makes Number compare each number's decimal mark with those of the numbers before it.
  void CompareDecimalMarks() { compare_marks_ = true; }
  const DecimalMarks& decimal_marks() const { return marks_; }

 private:
  std::span<const CsvColumn> columns_;
  bool comma_delimited_;
  std::vector<size_t> positions_;  // By column.
  std::span<const string_view> fields_;
  bool compare_marks_ = false;
  mutable DecimalMarks marks_;
};

}  // namespace uptier
