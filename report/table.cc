#include "report/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/format/csv_record.h"

namespace uptier {
namespace {

void AppendCsvField(std::string* out, string_view field) {
  const string_view guard = LooksLikeFormula(field) ? "'" : "";
  if (std::ranges::none_of(field,
                           [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; })) {
    out->append(guard.data(), guard.size()).append(field.data(), field.size());
  } else {
    absl::StrAppend(out, "\"", guard, absl::StrReplaceAll(field, {{"\"", "\"\""}}), "\"");
  }
}

size_t Width(string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void AppendCsvLine(const std::vector<string_view>& fields, std::string& text) {
  for (const string_view& field : fields) {
    AppendCsvField(&text, field);
    text.push_back(&field == &fields.back() ? '\n' : ',');
  }
}

std::string CsvLine(const std::vector<string_view>& fields) {
  std::string line;
  AppendCsvLine(fields, line);
  return line;
}

Table::Table(std::ostream& out, Format format, const std::vector<string_view>& header)
    : out_(out), format_(format) {
  Add(header);
  if (format_ == Format::kTable) {
    for (std::string& title : rows_.front()) absl::AsciiStrToUpper(&title);
  }
}

void Table::Add(const std::vector<string_view>& row) {
  if (format_ == Format::kCsv) {
    out_ << CsvLine(row);
    return;
  }
  std::vector<std::string>& cells = rows_.emplace_back();
  for (const string_view cell : row) cells.emplace_back(cell.empty() ? "-" : cell);
}

void Table::Finish() {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  for (const std::vector<std::string>& row : std::exchange(rows_, {})) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line.append(row[i]).append(widths[i] + 2 - Width(row[i]), ' ');
    }
    out_ << absl::StripTrailingAsciiWhitespace(line) << '\n';
  }
}

}  // namespace uptier
