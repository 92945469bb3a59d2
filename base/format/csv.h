// Reads a CSV file with a header, as people and spreadsheets save it.
//
//   enum { kName, kAge };
//   constexpr CsvColumn kColumns[] = {{"name"}, {.name = "age", .optional = true}};
//   ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
//   RETURN_IF_ERROR(csv.ForEachRow([&] { return Greet(csv[kName]); }));

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/format/csv_record.h"
#include "base/format/named_fields.h"
#include "base/format/text_stream.h"
#include "base/status.h"

namespace uptier {

// A reader of a CSV file's rows. It finds the header and the delimiter by looking for the required
// columns, so a title may stand above the header. The inherited accessors give the current row's
// values. Every error begins with the file and the line.
class CsvReader : public NamedFields {
 public:
  // Reads `stream` as far as the end of the header. `columns` must outlive the reader.
  static absl::StatusOr<CsvReader> Open(TextStream stream, std::span<const CsvColumn> columns);

  // Calls `read_row` on each row. The first bad row ends the reading. A row is also bad if stray
  // quotes have joined it to another, or if its decimal mark makes a number of the file ambiguous.
  absl::Status ForEachRow(absl::FunctionRef<absl::Status()> read_row);

  // Calls `read_row` on each row, and passes each bad row's error to `skip`. Returns an error only
  // if the file is unreadable. A `shortcut` may read runs of rows by itself, and is offered more
  // text for as long as it takes nearly all that it is offered.
  absl::Status ForEachRow(absl::FunctionRef<absl::Status()> read_row,
                          absl::FunctionRef<void(const absl::Status&)> skip,
                          std::optional<Shortcut> shortcut = std::nullopt);

  size_t field_count() const { return header_.size(); }
  char delimiter() const { return records_.delimiter(); }

  // Returns a warning about a number such as 1.600, if neither the delimiter nor another number
  // shows that its mark is a decimal one. Call it after the ForEachRow that skips no row.
  std::optional<std::string> NumberWarning() const;

  const std::string& source() const { return records_.source(); }
  size_t line() const { return records_.line(); }

  // See RecordReader::EndRecordsAtLineBreaks.
  void EndRowsAtLineBreaks() { records_.EndRecordsAtLineBreaks(); }

 private:
  CsvReader(RecordReader records, std::span<const CsvColumn> columns);

  absl::Status Walk(absl::FunctionRef<absl::Status()> read_row,
                    absl::FunctionRef<absl::Status(absl::Status)> on_bad_row,
                    std::optional<Shortcut> shortcut = std::nullopt);
  absl::Status TakeShortcut(Shortcut shortcut);
  absl::Status ReadHeader();
  absl::Status CheckShape() const;
  absl::Status CheckNotJoined() const;
  bool RepeatsHeader() const;

  RecordReader records_;
  std::vector<std::string> header_;
  size_t required_fields_ = 0;
};

}  // namespace uptier
