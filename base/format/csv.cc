#include "base/format/csv.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr size_t kMaxLinesAboveHeader = 100;

// Returns `header` in the form that is compared: "RTT (ms)" and "rtt_ms" both become "rttms".
std::string NormalizeHeader(string_view header) {
  std::string normalized = absl::AsciiStrToLower(header);
  std::erase_if(normalized,
                [](char c) { return absl::ascii_isspace(c) || absl::ascii_ispunct(c); });
  return normalized;
}

bool HeaderMatches(string_view header, const CsvColumn& column) {
  const std::string normalized = NormalizeHeader(header);
  return !normalized.empty() && (normalized == NormalizeHeader(column.name) ||
                                 normalized == NormalizeHeader(column.alias));
}

std::vector<string_view> MissingColumns(const std::vector<string_view>& fields,
                                        std::span<const CsvColumn> columns) {
  std::vector<string_view> missing;
  for (const CsvColumn& column : columns) {
    const auto matches = [&](string_view field) { return HeaderMatches(field, column); };
    if (!column.optional && std::ranges::none_of(fields, matches)) missing.push_back(column.name);
  }
  return missing;
}

// An unknown column is ignored, but one with a known name's letters out of order was surely meant.
absl::Status CheckNotMistyped(const CsvColumn& absent, std::span<const std::string> header) {
  const std::string name = NormalizeHeader(absent.name);
  for (const std::string& title : header) {
    if (std::ranges::is_permutation(NormalizeHeader(title), name)) {
      return BadInput("column ", Quote(title), " looks like a mistyped ", absent.name,
                      ": rename it");
    }
  }
  return absl::OkStatus();
}

struct HeaderGuess {
  char delimiter = ',';
  size_t line = 1;
  std::vector<string_view> missing;
};

// Returns the line and delimiter that leave the fewest required columns missing.
HeaderGuess GuessHeader(string_view start, std::span<const CsvColumn> columns) {
  HeaderGuess best = {.missing = MissingColumns({}, columns)};
  CsvRecord record;
  for (const char delimiter : kDelimiters) {
    string_view text = start;
    for (size_t line = 1; line <= kMaxLinesAboveHeader && !text.empty(); line += record.lines()) {
      record.Parse(text, delimiter);
      text.remove_prefix(record.bytes());
      std::vector<string_view> missing = MissingColumns(record.fields(), columns);
      if (missing.size() < best.missing.size()) best = {delimiter, line, std::move(missing)};
      if (best.missing.empty()) return best;
    }
  }
  return best;
}

}  // namespace

CsvReader::CsvReader(RecordReader records, std::span<const CsvColumn> columns)
    : records_(std::move(records)),
      columns_(columns),
      positions_(columns.size(), string_view::npos) {}

absl::StatusOr<CsvReader> CsvReader::Open(TextStream stream, std::span<const CsvColumn> columns) {
  ASSIGN_OR_RETURN(const string_view start, stream.Peek(kMaxRecordBytes));
  if (start.size() < kMaxRecordBytes && Trim(start).empty()) {
    return BadInput(stream.name(), ":1: the file is empty");
  }
  const HeaderGuess header = GuessHeader(start.substr(0, kMaxRecordBytes), columns);
  if (!header.missing.empty()) {
    return BadInput(stream.name(), ":", header.line, ": the header has no column ",
                    absl::StrJoin(header.missing, " or "), "; it needs ",
                    absl::StrJoin(MissingColumns({}, columns), ", "));
  }
  CsvReader reader(RecordReader(std::move(stream), header.delimiter), columns);
  do {
    RETURN_IF_ERROR(reader.records_.Next().status());
  } while (reader.line() < header.line);
  RETURN_IF_ERROR(Annotate(reader.ReadHeader(), reader.records_.Where()));
  return reader;
}

absl::Status CsvReader::ReadHeader() {
  for (const string_view field : records_.record().fields()) header_.emplace_back(field);
  while (!header_.empty() && header_.back().empty()) header_.pop_back();
  for (size_t column = 0; column < columns_.size(); ++column) {
    for (size_t position = 0; position < header_.size(); ++position) {
      if (!HeaderMatches(header_[position], columns_[column])) continue;
      if (positions_[column] != string_view::npos) {
        return BadInput("columns ", positions_[column] + 1, " and ", position + 1, " both give ",
                        columns_[column].name, ": keep one");
      }
      positions_[column] = position;
      if (!columns_[column].optional) required_fields_ = std::max(required_fields_, position + 1);
    }
    if (positions_[column] == string_view::npos) {
      RETURN_IF_ERROR(CheckNotMistyped(columns_[column], header_));
    }
  }
  return absl::OkStatus();
}

absl::Status CsvReader::CheckShape() const {
  const CsvRecord& record = records_.record();
  if (!record.problem().empty()) return BadInput(record.problem());
  size_t count = record.fields().size();
  while (count > header_.size() && record.fields()[count - 1].empty()) --count;

  // People leave out empty fields at the end of a row, but not the line break after it.
  string_view likely_cause;
  if (count > header_.size()) {
    likely_cause = "quote any value that holds the delimiter";
  } else if (count < header_.size() && !record.terminated()) {
    likely_cause = "the file looks truncated";
  } else if (count < required_fields_) {
    likely_cause = "the row is cut short";
  } else {
    return absl::OkStatus();
  }
  return BadInput(Count(count, "field"), " where the header has ", header_.size(), ": ",
                  likely_cause);
}

// Files that were joined with `cat` repeat the header where each one begins.
bool CsvReader::RepeatsHeader() const {
  const std::vector<string_view>& fields = records_.record().fields();
  return fields.size() >= header_.size() &&
         std::equal(header_.begin(), header_.end(), fields.begin(), absl::EqualsIgnoreCase);
}

absl::Status CsvReader::TakeShortcut(Shortcut shortcut) {
  constexpr size_t kFirstOffer = size_t{4} << 10;
  constexpr size_t kLargestOffer = size_t{2} << 20;
  for (size_t offered = kFirstOffer;; offered = std::min(2 * offered, kLargestOffer)) {
    ASSIGN_OR_RETURN(const size_t taken, records_.Offer(offered, shortcut));
    if (taken + kFirstOffer / 2 < offered) return absl::OkStatus();
  }
}

absl::Status CsvReader::Walk(absl::FunctionRef<absl::Status()> read_row,
                             absl::FunctionRef<absl::Status(absl::Status)> on_bad_row,
                             std::optional<Shortcut> shortcut) {
  constexpr size_t kRowsBetweenShortcuts = 64;
  for (size_t row = 0;; ++row) {
    if (shortcut && row % kRowsBetweenShortcuts == 0) RETURN_IF_ERROR(TakeShortcut(*shortcut));
    ASSIGN_OR_RETURN(const bool more, records_.Next());
    if (!more) return absl::OkStatus();
    if (RepeatsHeader()) continue;
    absl::Status status = CheckShape();
    if (status.ok()) status = read_row();
    if (!status.ok()) RETURN_IF_ERROR(on_bad_row(Annotate(status, records_.Where())));
  }
}

absl::Status CsvReader::ForEachRow(absl::FunctionRef<absl::Status()> read_row) {
  return Walk(read_row, [](absl::Status problem) { return problem; });
}

absl::Status CsvReader::ForEachRow(absl::FunctionRef<absl::Status()> read_row,
                                   absl::FunctionRef<void(const absl::Status&)> skip,
                                   std::optional<Shortcut> shortcut) {
  const auto pass_on = [skip](const absl::Status& problem) {
    skip(problem);
    return absl::OkStatus();
  };
  return Walk(read_row, pass_on, shortcut);
}

absl::StatusOr<double> CsvReader::Number(size_t column, NumberRange range) const {
  const bool comma_delimited = records_.delimiter() == ',';
  absl::StatusOr<double> number = ParseNumber((*this)[column], range, comma_delimited);
  if (!number.ok()) return BadInput(columns_[column].name, " ", number.status().message());
  return number;
}

absl::StatusOr<uint32_t> CsvReader::WholeNumber(size_t column, NumberRange range,
                                                uint32_t fallback) const {
  if (IsMissingValue((*this)[column])) return fallback;
  ASSIGN_OR_RETURN(const double number, Number(column, range));
  if (const auto whole = static_cast<uint32_t>(number); whole == number) return whole;
  return BadInput(columns_[column].name, " ", Quote((*this)[column]), " is not a whole number");
}

absl::StatusOr<std::optional<Location>> CsvReader::Coordinates(size_t latitude,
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
