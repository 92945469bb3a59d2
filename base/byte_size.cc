#include "base/byte_size.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/text.h"

namespace uptier {

absl::StatusOr<uint64_t> ParseByteSize(string_view text) {
  constexpr std::pair<string_view, double> kUnits[] = {
      {"", 1},       {"b", 1},      {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},    {"k", 0x1p10},
      {"m", 0x1p20}, {"g", 0x1p30}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
  constexpr double kLargestExact = 0x1p53;
  text = Trim(text);
  const string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string unit = FoldCase(Trim(text.substr(digits.size())));
  const auto* const found = std::ranges::find(kUnits, unit, [](auto entry) { return entry.first; });
  if (double number = 0; found != std::end(kUnits) && absl::SimpleAtod(digits, &number)) {
    const double bytes = std::round(number * found->second);
    // With no unit, "10.000" is as likely to have a thousands separator as a fraction.
    const bool ambiguous = found->second == 1 && digits.find('.') != string_view::npos;
    if (bytes >= 1 && bytes <= kLargestExact && !ambiguous) return static_cast<uint64_t>(bytes);
  }
  return BadInput(Quote(text), " is not a size, such as 500kB, 100MB or 2GiB");
}

}  // namespace uptier
