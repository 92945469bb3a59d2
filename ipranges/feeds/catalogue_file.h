// The operator's additions and corrections to the region catalogue. docs/files.md has the format.

#pragma once

#include <cstddef>
#include <vector>

#include "base/format/text_stream.h"
#include "ipranges/catalogue.h"

namespace uptier {

inline constexpr size_t kMaxCatalogueBytes = size_t{16} << 20;

// Returns the regions in a CSV file. Any bad row is an error.
absl::StatusOr<std::vector<Region>> ReadRegions(TextStream stream);

}  // namespace uptier
