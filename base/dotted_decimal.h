// Reads the text of an IPv4 address.

#pragma once

#include <cstdint>
#include <optional>

#include "base/status.h"

namespace uptier {

// Returns the address's bits if inet_pton accepts `text`. Where the processor has SSSE3, it takes a
// fraction of that function's time, which matters for a recording's millions of rows.
std::optional<uint32_t> ParseDottedDecimal(string_view text);

}  // namespace uptier
