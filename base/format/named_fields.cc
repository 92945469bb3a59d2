#include "base/format/named_fields.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace uptier {
namespace {

// Returns `header` in the form that is compared: "RTT (ms)" and "rtt_ms" both become "rttms".
std::string NormalizeHeader(string_view header) {
  std::string normalized = absl::AsciiStrToLower(header);
  std::erase_if(normalized,
                [](char c) { return absl::ascii_isspace(c) || absl::ascii_ispunct(c); });
  return normalized;
}

std::vector<std::string> NormalizeHeaders(std::span<const string_view> header) {
  std::vector<std::string> titles(header.size());
  std::ranges::transform(header, titles.begin(), NormalizeHeader);
  return titles;
}

// Returns the positions of the normalized `titles` that give `column`.
std::vector<size_t> FindColumn(std::span<const std::string> titles, const CsvColumn& column) {
  std::vector<size_t> positions;
  const auto find = [&](string_view name) {
    const std::string wanted = NormalizeHeader(name);
    for (size_t position = 0; position < titles.size() && !wanted.empty(); ++position) {
      if (titles[position] == wanted) positions.push_back(position);
    }
  };
  find(column.name);
  find(column.alias);
  for (const string_view substitute : column.substitutes) {
    if (positions.empty()) find(substitute);
  }
  std::ranges::sort(positions);
  return positions;
}

// An unknown column is ignored, but one with a known name's letters out of order was surely meant.
absl::Status CheckNotMistyped(const CsvColumn& absent, std::span<const string_view> header) {
  const std::string name = NormalizeHeader(absent.name);
  for (const string_view title : header) {
    if (std::ranges::is_permutation(NormalizeHeader(title), name)) {
      return BadInput("column ", Quote(title), " looks like a mistyped ", absent.name,
                      ": rename it");
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<string_view> MissingColumns(std::span<const string_view> header,
                                        std::span<const CsvColumn> columns) {
  const std::vector<std::string> titles = NormalizeHeaders(header);
  std::vector<string_view> missing;
  for (const CsvColumn& column : columns) {
    if (!column.optional && FindColumn(titles, column).empty()) missing.push_back(column.name);
  }
  return missing;
}

absl::Status NamedFields::SetHeader(std::span<const string_view> header) {
  const std::vector<std::string> titles = NormalizeHeaders(header);
  positions_.clear();
  for (const CsvColumn& column : columns_) {
    const std::vector<size_t> found = FindColumn(titles, column);
    if (found.size() > 1) {
      return BadInput("columns ", found[0] + 1, " and ", found[1] + 1, " both give ", column.name,
                      ": keep one");
    }
    if (found.empty()) RETURN_IF_ERROR(CheckNotMistyped(column, header));
    positions_.push_back(found.empty() ? string_view::npos : found.front());
  }
  return absl::OkStatus();
}

absl::StatusOr<double> NamedFields::Number(size_t column, NumberRange range) const {
  absl::StatusOr<double> number = ParseNumber((*this)[column], range, comma_delimited_);
  if (!number.ok()) return BadInput(columns_[column].name, " ", number.status().message());
  if (compare_marks_) RETURN_IF_ERROR(marks_.Add((*this)[column], range));
  return number;
}

absl::StatusOr<uint32_t> NamedFields::WholeNumber(size_t column, NumberRange range,
                                                  uint32_t fallback) const {
  const string_view text = (*this)[column];
  if (IsMissingValue(text)) return fallback;
  ASSIGN_OR_RETURN(const double number, Number(column, range));
  if (!comma_delimited_ && MayBeThousands(text, range)) {
    return BadInput(columns_[column].name, " ", Quote(text), " is ambiguous: write digits alone");
  }
  if (const auto whole = static_cast<uint32_t>(number); whole == number) return whole;
  return BadInput(columns_[column].name, " ", Quote(text), " is not a whole number");
}

absl::StatusOr<std::optional<Location>> NamedFields::Coordinates(size_t latitude,
                                                                 size_t longitude) const {
  const bool no_latitude = IsMissingValue((*this)[latitude]);
  if (no_latitude != IsMissingValue((*this)[longitude])) {
    return BadInput(columns_[no_latitude ? latitude : longitude].name,
                    " is empty: give both coordinates or neither");
  }
  if (no_latitude) return std::nullopt;
  ASSIGN_OR_RETURN(const double north, Number(latitude, {-90, 90}));
  ASSIGN_OR_RETURN(const double east, Number(longitude, {-180, 180}));
  return Location(north, east);
}

}  // namespace uptier
