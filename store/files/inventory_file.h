// The PoP inventory's file formats. docs/files.md describes them.

#pragma once

#include <cstddef>

#include "base/format/text_stream.h"
#include "model/inventory.h"

namespace uptier {

inline constexpr size_t kMaxInventoryBytes = size_t{64} << 20;

// Returns the PoPs of a CSV or JSON file, told apart by content. Any bad row is an error, since a
// fleet with a PoP missing would be planned wrongly.
absl::StatusOr<Inventory> ReadInventory(TextStream stream);

}  // namespace uptier
