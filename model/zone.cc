#include "model/zone.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"

namespace uptier {

absl::StatusOr<Zone> Zone::Parse(string_view name) {
  constexpr size_t kMaxLength = 32;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (name.empty() || name.size() > kMaxLength || !std::ranges::all_of(name, allowed)) {
    return BadInput(Quote(name), " is not a zone name: use 1 to ", kMaxLength,
                    " letters, digits, '-' or '_'");
  }
  Zone zone;
  zone.name_ = std::string(name);
  return zone;
}

absl::StatusOr<Zone> Zone::ParseOptional(string_view name) {
  return name.empty() ? Zone() : Parse(name);
}

void Zone::MergeSpelling(const Zone& same_zone) { name_ = std::max(name_, same_zone.name_); }

std::weak_ordering Zone::operator<=>(const Zone& other) const {
  return std::lexicographical_compare_three_way(
      name_.begin(), name_.end(), other.name_.begin(), other.name_.end(),
      [](char a, char b) { return absl::ascii_tolower(a) <=> absl::ascii_tolower(b); });
}

bool Zone::operator==(const Zone& other) const {
  return absl::EqualsIgnoreCase(name_, other.name_);
}

}  // namespace uptier
