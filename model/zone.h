// A *zone* is one customer's account, which owns hints and named origins. Customers share anycast
// addresses, so a hint holds only for its own zone.

#pragma once

#include <compare>
#include <string>

#include "base/status.h"

namespace uptier {

// A zone's name. It keeps the spelling that it was given, and compares without regard to case.
class Zone {
 public:
  // Makes the empty zone, which stands for everyone who has no hint.
  Zone() = default;

  // Returns the zone with this name, which must be 1 to 32 letters, digits, '-' or '_'.
  static absl::StatusOr<Zone> Parse(string_view name);

  // Like Parse, but returns the empty zone for "".
  static absl::StatusOr<Zone> ParseOptional(string_view name);

  bool empty() const { return name_.empty(); }
  const std::string& name() const { return name_; }

  // Keeps one of two spellings of the same zone. Which one does not depend on the order of merging.
  void MergeSpelling(const Zone& same_zone);

  std::weak_ordering operator<=>(const Zone& other) const;
  bool operator==(const Zone& other) const;

 private:
  std::string name_;
};

}  // namespace uptier
