// The CSV format of region hints. docs/files.md describes it.

#pragma once

#include <cstddef>

#include "base/format/text_stream.h"
#include "ipranges/catalogue.h"
#include "model/hints.h"

namespace uptier {

inline constexpr size_t kMaxHintFileBytes = size_t{1} << 30;

// Returns the file's hints. Any bad row is an error, as is an origin that is given two regions.
absl::StatusOr<Hints> ReadHints(TextStream stream, const Catalogue& catalogue);

}  // namespace uptier
