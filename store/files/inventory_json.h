// Lists of PoPs in JSON. docs/files.md describes them.

#pragma once

#include <string>

#include "model/inventory.h"

namespace uptier {

// Returns the PoPs in `text`, which came from `source`. It is an array of objects, an object of
// them keyed by code, or RIPE Atlas's list of probes. Any bad entry is an error.
absl::StatusOr<Inventory> ReadJsonInventory(const std::string& source, const std::string& text);

}  // namespace uptier
