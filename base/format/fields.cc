#include "base/format/fields.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace uptier {
namespace {

std::optional<double> ParsePlain(string_view text) {
  double value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

// Reads `text` if `grouping` stands before the last three digits of its whole part, and only there.
// No field here holds millions.
std::optional<double> ParseGrouped(string_view text, string_view grouping, char decimal_mark) {
  const string_view whole = text.substr(0, text.find(decimal_mark));
  const size_t at = whole.find(grouping);
  if (at == string_view::npos || at == 0 || at + grouping.size() + 3 != whole.size() ||
      absl::StripPrefix(whole, "-").front() == '0' || !absl::ascii_isdigit(whole[at - 1]) ||
      !std::ranges::all_of(whole.substr(at + grouping.size()), absl::ascii_isdigit)) {
    return std::nullopt;
  }
  std::string plain = absl::StrCat(text.substr(0, at), text.substr(at + grouping.size()));
  std::ranges::replace(plain, decimal_mark, '.');
  return ParsePlain(plain);
}

absl::StatusOr<double> ParseLocalised(string_view original, NumberRange range,
                                      bool comma_delimited) {
  const std::string text = absl::StrReplaceAll(absl::StripPrefix(original, "+"),
                                               {{"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}});
  const std::optional<double> thousands = ParseGrouped(text, ",", '.');
  if (const auto decimal = ParsePlain(absl::StrReplaceAll(text, {{",", "."}}))) {
    if (comma_delimited && thousands && *thousands >= range.least && *thousands <= range.most) {
      return BadInput(Quote(original), " could be ", *decimal, " or ", *thousands,
                      ": write it with a decimal point and no grouping");
    }
    return *decimal;
  }
  for (const auto& grouped : {thousands, ParseGrouped(text, ".", ','), ParseGrouped(text, " ", ','),
                              ParseGrouped(text, " ", '.')}) {
    if (grouped) return *grouped;
  }
  return BadInput(Quote(original), " is not a number");
}

}  // namespace

absl::StatusOr<double> ParseNumber(string_view text, NumberRange range, bool comma_delimited) {
  std::optional<double> value = ParsePlain(text);
  if (!value) {
    ASSIGN_OR_RETURN(value, ParseLocalised(text, range, comma_delimited));
  }
  if (*value < range.least || *value > range.most) {
    return BadInput(Quote(text), " is not between ", range.least, " and ", range.most);
  }
  return *value;
}

bool MayBeThousands(string_view text, NumberRange range) {
  text = absl::StripPrefix(text, "+");
  const size_t mark = text.find_first_of(".,");
  if (mark > 3 || mark + 4 != text.size()) return false;
  const std::optional<double> thousands =
      ParseGrouped(text, text.substr(mark, 1), text[mark] == '.' ? ',' : '.');
  return thousands && *thousands >= range.least && *thousands <= range.most;
}

absl::Status DecimalMarks::Add(string_view text, NumberRange range) {
  const size_t mark = text.find_last_of(".,");
  if (mark == string_view::npos) return absl::OkStatus();
  Examples& examples = text[mark] == '.' ? point_ : comma_;
  std::string& example = MayBeThousands(text, range) ? examples.doubtful : examples.decimal;
  if (example.empty()) example = std::string(text);

  for (const auto& [one, other] : {std::pair(&point_, &comma_), {&comma_, &point_}}) {
    const std::string& rival = other->decimal.empty() ? other->doubtful : other->decimal;
    if (one->doubtful.empty() || rival.empty()) continue;
    return BadInput(Quote(one->doubtful), " is ambiguous beside ", Quote(rival),
                    ", since it may be thousands: use one decimal mark, and no grouping");
  }
  return absl::OkStatus();
}

string_view DecimalMarks::Unconfirmed(char mark) const {
  const Examples& examples = mark == '.' ? point_ : comma_;
  return examples.decimal.empty() ? examples.doubtful : string_view();
}

absl::StatusOr<bool> ParseYesNo(string_view text) {
  if (bool value = false; absl::SimpleAtob(text, &value)) return value;
  return BadInput(Quote(text), " is neither yes nor no");
}

bool IsMissingValue(string_view text) {
  if (!text.empty() && absl::ascii_isdigit(text.front())) return false;
  constexpr string_view kSpellings[] = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"};
  return std::ranges::any_of(
      kSpellings, [text](string_view spelling) { return absl::EqualsIgnoreCase(text, spelling); });
}

}  // namespace uptier
