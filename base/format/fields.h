// Parses values as people and spreadsheets write them into a field.

#pragma once

#include <string>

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

// Returns true for a number such as 1.600 or 1,600, if it would be within `range` as thousands.
bool MayBeThousands(string_view text, NumberRange range);

// The decimal marks of one file's numbers. In a file that has 2,5, the number 1.600 may mean 1600.
class DecimalMarks {
 public:
  // Notes a number that ParseNumber has read. Returns an error if this number or an earlier one may
  // be thousands, and the file also uses the other decimal mark.
  absl::Status Add(string_view text, NumberRange range);

  // Returns a number with `mark` if all that have it may be thousands, and otherwise "".
  string_view Unconfirmed(char mark) const;

 private:
  // The first number with one mark that can only be a decimal, and the first that may be thousands.
  struct Examples {
    std::string decimal;
    std::string doubtful;
  };

  Examples point_;
  Examples comma_;
};

// Reads yes or no, true or false, 1 or 0.
absl::StatusOr<bool> ParseYesNo(string_view text);

// Returns true for "", and for what exports write in place of an absent number: NULL, N/A, NaN and
// so on.
bool IsMissingValue(string_view text);

}  // namespace uptier
