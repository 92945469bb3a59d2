// Splits delimited text into records. csv.h adds the header.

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

// The delimiters that spreadsheets and databases export.
inline constexpr string_view kDelimiters = ",;\t|";

// One record of RFC 4180, with LF, CRLF or CR at its end.
class CsvRecord {
 public:
  // Reads the record at the front of `text`. The fields point into `text`.
  void Parse(string_view text, char delimiter);

  // Unquoted and trimmed.
  const std::vector<string_view>& fields() const { return fields_; }

  // Why the quoting is broken, or "". A broken record ends with its first line, so that one stray
  // quote does not swallow the rows after it.
  string_view problem() const { return problem_; }

  // True for a `#` comment, and for a record with nothing in any field.
  bool blank() const;

  // False if the text ended before a line break did.
  bool terminated() const { return terminated_; }

  size_t bytes() const { return bytes_; }
  size_t lines() const { return lines_; }

 private:
  // Each takes a field that begins at `start`, and gives the position after it.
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

// Gets unread text that begins at a record, and the number of its first line.
using Shortcut = absl::FunctionRef<LinesTaken(string_view text, size_t line)>;

// Walks a stream's records, passing over blank ones.
class RecordReader {
 public:
  RecordReader(TextStream stream, char delimiter)
      : stream_(std::move(stream)), delimiter_(delimiter) {}

  // Moves to the next record. Gives false at the end.
  absl::StatusOr<bool> Next();

  // Offers up to `bytes` of what follows the current record. Gives how many were taken.
  absl::StatusOr<size_t> Offer(size_t bytes, Shortcut shortcut);

  const CsvRecord& record() const { return record_; }
  const std::string& source() const { return stream_.name(); }
  size_t line() const { return line_; }
  char delimiter() const { return delimiter_; }

  // "pops.csv:12".
  std::string Where() const { return absl::StrCat(source(), ":", line_); }

 private:
  TextStream stream_;
  char delimiter_;
  CsvRecord record_;
  size_t line_ = 1;
};

}  // namespace uptier
