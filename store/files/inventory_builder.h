// Builds an inventory from the rows of a list of PoPs, in CSV or in JSON.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/format/named_fields.h"
#include "model/inventory.h"

namespace uptier {

// The end of every error about a file that is in none of the formats.
inline constexpr string_view kInventoryFormats =
    "A list of PoPs is CSV or JSON with latitude, longitude and one of pop, colo, code, iata or "
    "name, or RIPE Atlas's list of probes";

class InventoryBuilder {
 public:
  // Returns the columns that a row must be read with. The first is the PoP's name.
  static std::span<const CsvColumn> Columns();

  // Adds the PoP in `row`, which is on `line` of its file.
  absl::Status Add(const NamedFields& row, size_t line);

  // Returns the inventory, or an error if it has no PoP.
  absl::StatusOr<Inventory> Finish() &&;

 private:
  std::vector<Pop> pops_;
  absl::flat_hash_map<std::string, size_t> first_lines_;  // By name, in lower case.
};

}  // namespace uptier
