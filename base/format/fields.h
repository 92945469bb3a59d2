// Values as people and spreadsheets write them into a field.

#pragma once

#include "base/status.h"

namespace uptier {

// Both ends are included.
struct NumberRange {
  double least;
  double most;
};

// Reads a number with a decimal point or a decimal comma. A file that is delimited by commas may
// come from a place where they group thousands, so there "1,234" is refused as ambiguous if both
// readings are within `range`.
absl::StatusOr<double> ParseNumber(string_view text, NumberRange range, bool comma_delimited);

// Reads yes or no, true or false, 1 or 0.
absl::StatusOr<bool> ParseYesNo(string_view text);

// True for "", and for what exports write in place of an absent number: NULL, N/A, NaN and so on.
bool IsMissingValue(string_view text);

}  // namespace uptier
