// Reads the text of an IPv4 address.

#pragma once

#include <cstdint>

#include "base/status.h"

namespace uptier {

inline constexpr int64_t kNoDottedDecimal = -1;

// Returns the address's bits if inet_pton accepts `text`, and otherwise kNoDottedDecimal. A
// recording has millions of addresses, so this uses SSSE3 where the processor has it. It returns no
// optional, since GCC passes one through memory, which would take longer than the parsing.
int64_t ParseDottedDecimal(string_view text);

}  // namespace uptier
