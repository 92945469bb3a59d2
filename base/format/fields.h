// Parses values as people and spreadsheets write them into a field.

#pragma once

#include "base/status.h"

namespace uptier {

// The values that a number may have. Both ends are included.
struct NumberRange {
  double least;
  double most;
};

// Reads a number with a decimal point or a decimal comma. A file that is delimited by commas may
// come from a locale where commas group thousands, so there "1,234" is refused as ambiguous if 1234
// is within `range`.
absl::StatusOr<double> ParseNumber(string_view text, NumberRange range, bool comma_delimited);

// Reads yes or no, true or false, 1 or 0.
absl::StatusOr<bool> ParseYesNo(string_view text);

// Returns true for "", and for what exports write in place of an absent number: NULL, N/A, NaN and
// so on.
bool IsMissingValue(string_view text);

}  // namespace uptier
