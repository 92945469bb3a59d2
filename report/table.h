// Rows of text, printed as aligned columns or as CSV.

#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/status.h"

namespace uptier {

enum class Format { kTable, kJson, kCsv };

// Returns `fields` as one line of CSV, with its line break. A field that a spreadsheet would run as
// a formula gets an apostrophe before it.
std::string CsvLine(const std::vector<string_view>& fields);
void AppendCsvLine(const std::vector<string_view>& fields, std::string& text);

// Prints a header and rows to a stream. CSV rows are written as they are added. Aligned rows are
// held until Finish, since each column needs the width of its widest cell.
class Table {
 public:
  // `format` is kTable or kCsv.
  Table(std::ostream& out, Format format, const std::vector<string_view>& header);

  void Add(const std::vector<string_view>& row);
  void Finish();

 private:
  std::ostream& out_;
  Format format_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace uptier
