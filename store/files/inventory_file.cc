#include "store/files/inventory_file.h"

#include <string>

#include "base/format/csv.h"
#include "base/format/json_reader.h"
#include "store/files/inventory_builder.h"
#include "store/files/inventory_json.h"

namespace uptier {
namespace {

absl::StatusOr<Inventory> ReadCsvInventory(TextStream stream) {
  absl::StatusOr<CsvReader> csv = CsvReader::Open(std::move(stream), InventoryBuilder::Columns());
  if (!csv.ok()) return BadInput(csv.status().message(), ". ", kInventoryFormats);
  InventoryBuilder pops;
  RETURN_IF_ERROR(csv->ForEachRow([&] { return pops.Add(*csv, csv->line()); }));
  return Annotate(std::move(pops).Finish(), absl::StrCat(csv->source(), ":", csv->line()));
}

bool HasPopHeader(string_view text) {
  return CsvReader::Open(TextStream::FromBytes("", std::string(text), kMaxInventoryBytes),
                         InventoryBuilder::Columns())
      .ok();
}

}  // namespace

absl::StatusOr<Inventory> ReadInventory(TextStream stream) {
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  const size_t json = FindJson(text);
  // Below a CSV header, JSON is only the content of a field.
  if (json == string_view::npos || HasPopHeader(text.substr(0, json))) {
    return ReadCsvInventory(std::move(stream));
  }
  return ReadJsonInventory(stream.name(), BlankBefore(text, json));
}

}  // namespace uptier
