// A zone is one customer's site. Customers share anycast addresses, so hints belong to zones.

#pragma once

#include <compare>
#include <string>

#include "base/status.h"

namespace uptier {

// A zone's name. It keeps the spelling that it was given, and compares without regard to case.
class Zone {
 public:
  // No zone: the plan as everyone without a hint gets it.
  Zone() = default;

  // A name is 1 to 32 letters, digits, '-' or '_'.
  static absl::StatusOr<Zone> Parse(string_view name);

  // The same, but "" is no zone.
  static absl::StatusOr<Zone> ParseOptional(string_view name);

  bool empty() const { return name_.empty(); }
  const std::string& name() const { return name_; }

  // Settles between two spellings of one zone, in a way that their order cannot influence.
  void MergeSpelling(const Zone& same_zone);

  std::weak_ordering operator<=>(const Zone& other) const;
  bool operator==(const Zone& other) const;

 private:
  std::string name_;
};

}  // namespace uptier
