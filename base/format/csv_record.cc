#include "base/format/csv_record.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"

namespace uptier {
namespace {

bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

size_t FindFieldEnd(string_view text, size_t position, char delimiter) {
  while (position < text.size() && text[position] != delimiter && !IsLineBreak(text[position])) {
    ++position;
  }
  return position;
}

size_t SkipSpaces(string_view text, size_t position) {
  while (position < text.size() && text[position] == ' ') ++position;
  return position;
}

size_t FindLineEnd(string_view text) { return FindFieldEnd(text, 0, '\n'); }

// Returns the first line of `text`, with its line break.
string_view FirstLine(string_view text) {
  const size_t end = FindLineEnd(text);
  return text.substr(0, end + (absl::StartsWith(text.substr(end), "\r\n") ? 2 : 1));
}

string_view Unguarded(string_view field) {
  return absl::StartsWith(field, "'") && LooksLikeFormula(field) ? field.substr(1) : field;
}

}  // namespace

bool LooksLikeFormula(string_view field) {
  while (absl::StartsWith(field, "'")) field.remove_prefix(1);
  if (field.size() < 2 || !absl::StrContains("=+-@\t\r", field.front())) return false;
  // A negative number is only a number.
  return field.front() != '-' || field.find_first_not_of("0123456789.", 1) != string_view::npos;
}

void CsvRecord::Parse(string_view text, char delimiter) {
  fields_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  problem_ = {};
  lines_ = 1;

  size_t position = SkipSpaces(text, 0);
  if (position < text.size() && text[position] == '#') {
    position = FindLineEnd(text);
  } else {
    while (true) {
      const bool quoted = position < text.size() && text[position] == '"';
      position =
          quoted ? TakeQuoted(text, position, delimiter) : TakeBare(text, position, delimiter);
      if (!problem_.empty()) {
        position = FindLineEnd(text);
        lines_ = 1;
      }
      if (position == text.size() || text[position] != delimiter) break;
      position = SkipSpaces(text, position + 1);
    }
  }
  terminated_ = position < text.size();
  if (terminated_) position += absl::StartsWith(text.substr(position), "\r\n") ? 2 : 1;
  bytes_ = position;
}

size_t CsvRecord::TakeBare(string_view text, size_t start, char delimiter) {
  const size_t end = FindFieldEnd(text, start, delimiter);
  fields_.push_back(Unguarded(Trim(text.substr(start, end - start))));
  return end;
}

size_t CsvRecord::TakeQuoted(string_view text, size_t start, char delimiter) {
  const string_view reach = text.substr(0, kMaxRecordBytes);
  size_t close = reach.find('"', start + 1);
  while (close != string_view::npos && absl::StartsWith(reach.substr(close), "\"\"")) {
    close = reach.find('"', close + 2);
  }
  if (close == string_view::npos) {
    problem_ = "a quote is never closed: it is a stray one, or the file is truncated";
    return start;
  }
  const size_t end = FindFieldEnd(text, close + 1, delimiter);
  if (!Trim(text.substr(close + 1, end - close - 1)).empty()) {
    problem_ = "text follows a closing quote: double any quote that is inside a field";
    return start;
  }
  string_view field = text.substr(start + 1, close - start - 1);
  lines_ += std::ranges::count(field, '\n');
  if (absl::StrContains(field, '"')) {
    field = unescaped_.emplace_back(absl::StrReplaceAll(field, {{"\"\"", "\""}}));
  }
  fields_.push_back(Unguarded(Trim(field)));
  return end;
}

bool CsvRecord::blank() const {
  // Old Windows tools end a file with Ctrl-Z.
  const auto is_empty = [](string_view field) { return field.empty() || field == "\x1A"; };
  return problem_.empty() && std::ranges::all_of(fields_, is_empty);
}

absl::StatusOr<bool> RecordReader::Next() {
  do {
    stream_.Consume(record_.bytes());
    line_ += record_.lines();
    ASSIGN_OR_RETURN(const string_view text, stream_.Peek(kMaxRecordBytes + 2));
    const string_view reach = text.substr(0, kMaxRecordBytes + 2);
    record_.Parse(one_line_each_ ? FirstLine(reach) : reach, delimiter_);
    if (text.empty()) return false;
    if (record_.bytes() > kMaxRecordBytes) {
      return BadInput(Where(), ": the line is longer than the limit of ", kMaxRecordBytes >> 10,
                      " KiB");
    }
  } while (record_.blank());
  return true;
}

absl::StatusOr<size_t> RecordReader::Offer(size_t bytes, Shortcut shortcut) {
  stream_.Consume(record_.bytes());
  line_ += record_.lines();
  record_ = {};
  ASSIGN_OR_RETURN(const string_view text, stream_.Peek(bytes));
  const LinesTaken taken = shortcut(text.substr(0, bytes), line_);
  stream_.Consume(taken.bytes);
  line_ += taken.lines;
  return taken.bytes;
}

}  // namespace uptier
