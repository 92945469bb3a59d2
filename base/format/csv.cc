#include "base/format/csv.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/text.h"

namespace uptier {
namespace {

// Comments and blank rows do not count towards this limit.
constexpr size_t kMaxRowsAboveHeader = 100;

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
    size_t rows = 0;
    for (size_t line = 1; rows < kMaxRowsAboveHeader && !text.empty(); line += record.lines()) {
      record.Parse(text, delimiter);
      text.remove_prefix(record.bytes());
      if (record.blank()) continue;
      ++rows;
      std::vector<string_view> missing = MissingColumns(record.fields(), columns);
      if (missing.size() < best.missing.size()) best = {delimiter, line, std::move(missing)};
      if (best.missing.empty()) return best;
    }
  }
  return best;
}

}  // namespace

CsvReader::CsvReader(RecordReader records, std::span<const CsvColumn> columns)
    : NamedFields(columns, records.delimiter() == ','), records_(std::move(records)) {}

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
  RETURN_IF_ERROR(SetHeader(records_.record().fields()));
  for (size_t column = 0; column < columns().size(); ++column) {
    if (columns()[column].optional) continue;
    required_fields_ = std::max(required_fields_, PositionOf(column) + 1);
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

// Two stray quotes in one column make a valid field of all that is between them. That field holds
// exactly the end of one row on its first line, and the start of another on its last.
absl::Status CsvReader::CheckNotJoined() const {
  const std::vector<string_view>& fields = records_.record().fields();
  const auto delimiters = [this](string_view text) -> size_t {
    return std::ranges::count(text, delimiter());
  };
  for (size_t position = 0; position < fields.size() && header_.size() > 1; ++position) {
    const string_view field = fields[position];
    const size_t first_break = field.find_first_of("\r\n");
    if (first_break != string_view::npos &&
        position + delimiters(field.substr(0, first_break)) + 1 == header_.size() &&
        delimiters(field.substr(field.find_last_of("\r\n"))) == position) {
      return BadInput("a stray quote joins this row to the next: remove it, or close it");
    }
  }
  return absl::OkStatus();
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
    SetFields(records_.record().fields());
    absl::Status status = CheckShape();
    if (status.ok()) status = read_row();
    if (!status.ok()) RETURN_IF_ERROR(on_bad_row(Annotate(status, records_.Where())));
  }
}

absl::Status CsvReader::ForEachRow(absl::FunctionRef<absl::Status()> read_row) {
  CompareDecimalMarks();
  const auto check_and_read = [&] {
    RETURN_IF_ERROR(CheckNotJoined());
    return read_row();
  };
  return Walk(check_and_read, [](absl::Status problem) { return problem; });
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

std::optional<std::string> CsvReader::NumberWarning() const {
  for (const char mark : {'.', ','}) {
    // Spreadsheets pair decimal points with commas, and decimal commas with semicolons.
    const string_view number = decimal_marks().Unconfirmed(mark);
    if (number.empty() || delimiter() == (mark == '.' ? ',' : ';')) continue;
    return absl::StrCat(source(), ": ", Quote(number), " is ambiguous, and is read as a decimal: ",
                        "if it is thousands, write it with no grouping");
  }
  return std::nullopt;
}

}  // namespace uptier
