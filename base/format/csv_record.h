// Splits delimited text into records. A record is one row's fields, and spans several lines if a
// quoted field does. csv.h adds the header.

#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "base/format/text_stream.h"
#include "base/status.h"

namespace uptier {

inline constexpr size_t kMaxRecordBytes = size_t{64} << 10;

// Returns whether a spreadsheet would take `field` for a formula, but for any apostrophes before
// it. Such a field is written with one more apostrophe, and read with one less.
bool LooksLikeFormula(string_view field);

// The delimiters that spreadsheets and databases export.
inline constexpr string_view kDelimiters = ",;\t|";

// One record of RFC 4180, with LF, CRLF or CR at its end.
class CsvRecord {
 public:
  // Reads the record at the front of `text`. The fields point into `text`.
  void Parse(string_view text, char delimiter);

  // Returns the fields, unquoted and trimmed.
  const std::vector<string_view>& fields() const { return fields_; }

  // Returns why the quoting is broken, or "". A broken record ends with its first line, so that one
  // stray quote does not consume the rows after it.
  string_view problem() const { return problem_; }

  // Returns true for a `#` comment, and for a record with nothing in any field.
  bool blank() const;

  // Returns false if the text ended before the record's line break.
  bool terminated() const { return terminated_; }

  size_t bytes() const { return bytes_; }
  size_t lines() const { return lines_; }

 private:
  // TakeBare and TakeQuoted each add the field that begins at `start`, and return the position
  // after it.
  size_t TakeBare(string_view text, size_t start, char delimiter);
  size_t TakeQuoted(string_view text, size_t start, char delimiter);

  std::vector<string_view> fields_;
  std::deque<std::string> unescaped_;  // Holds the fields that had doubled quotes.
  string_view problem_;
  bool terminated_ = false;
  size_t bytes_ = 0;
  size_t lines_ = 0;
};

// Whole lines that a caller has read by some quicker means.
struct LinesTaken {
  size_t bytes = 0;
  size_t lines = 0;
};

// A caller's quicker way to read lines. It receives unread text that begins at a record, and the
// number of that text's first line. It returns how much it read.
using Shortcut = absl::FunctionRef<LinesTaken(string_view text, size_t line)>;

// A cursor over a stream's records, which skips blank ones.
class RecordReader {
 public:
  RecordReader(TextStream stream, char delimiter)
      : stream_(std::move(stream)), delimiter_(delimiter) {}

  // Ends each later record with its line, for a file in which no field has a line break. Two stray
  // quotes then cannot join the rows between them.
  void EndRecordsAtLineBreaks() { one_line_each_ = true; }

  // Moves to the next record. Returns false at the end of the stream.
  absl::StatusOr<bool> Next();

  // Offers `shortcut` up to `bytes` of what follows the current record. Returns how many bytes it
  // took.
  absl::StatusOr<size_t> Offer(size_t bytes, Shortcut shortcut);

  const CsvRecord& record() const { return record_; }
  const std::string& source() const { return stream_.name(); }
  size_t line() const { return line_; }
  char delimiter() const { return delimiter_; }

  // Returns the current file and line, such as "pops.csv:12".
  std::string Where() const { return absl::StrCat(source(), ":", line_); }

 private:
  TextStream stream_;
  char delimiter_;
  bool one_line_each_ = false;
  CsvRecord record_;
  size_t line_ = 1;
};

}  // namespace uptier
