// Parses and formats times and durations, as files and messages write them.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "base/status.h"

namespace uptier {

// Reads RFC 3339 or Unix seconds, from 1970 to 2099. A time with no offset is UTC.
absl::StatusOr<absl::Time> ParseTimestamp(string_view text);

// Reads a positive length of time with its unit: "500ms", "15m", "1h30m", "7d".
absl::StatusOr<absl::Duration> ParseDuration(string_view text);

// Returns `time` as RFC 3339 in UTC, to the second.
std::string FormatTimestamp(absl::Time time);

// Returns `age` rounded down to one unit, such as "40 s", "12 min", "3 h" or "9 days".
std::string FormatAge(absl::Duration age);

}  // namespace uptier
