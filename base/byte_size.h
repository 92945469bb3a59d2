// Parses sizes as people write them.

#pragma once

#include <cstdint>

#include "base/status.h"

namespace uptier {

// Reads a positive number of bytes, with an optional unit in any case. kB, MB and GB are powers of
// 1,000. KiB, MiB and GiB are powers of 1,024, and so are k, m and g, as in nginx.
absl::StatusOr<uint64_t> ParseByteSize(string_view text);

}  // namespace uptier
