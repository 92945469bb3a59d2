// Small operations on UTF-8 text that people typed or will read.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/status.h"

namespace uptier {

// Returns `text` without the spaces around it, no-break spaces and byte-order marks included.
string_view Trim(string_view text);

// Returns `text` in lower case, for comparing names. Letters of every alphabet are folded.
std::string FoldCase(string_view text);

bool IsAscii(string_view text);
bool IsUtf8(string_view text);
bool HasControlCharacter(string_view text);

// Returns `text` in double quotes, shortened and escaped, so that it is safe in a one-line message.
std::string Quote(string_view text);

// Returns `number` with its thousands grouped, such as "1,234,567".
std::string WithCommas(int64_t number);

// Returns `number` with `noun` in the singular or plural, such as "1 row" or "1,200 rows".
std::string Count(size_t number, string_view noun);

// Returns `; did you mean "x"?` for the known name that is closest to `typed`, or "" if none is
// close.
std::string DidYouMean(string_view typed, std::span<const std::string> known);

}  // namespace uptier
