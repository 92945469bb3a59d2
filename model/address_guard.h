// Keeps customers from pointing the fleet at what is not theirs.

#pragma once

#include <vector>

#include "base/ip.h"

namespace uptier {

// Customers choose origin addresses, and nodes connect to them from inside the operator's network.
// Immutable.
class AddressGuard {
 public:
  AddressGuard() = default;

  // `own` holds the fleet's addresses. What `allowed` holds is never refused.
  AddressGuard(std::vector<IpPrefix> allowed, std::vector<IpPrefix> own);

  // Refuses private, loopback, link-local, multicast and the fleet's own addresses, also where an
  // IPv6 address carries one.
  absl::Status Check(IpAddress address) const;
  bool Allows(IpAddress address) const { return KindRefused(address).empty(); }

  const std::vector<IpPrefix>& allowed() const { return allowed_; }
  const std::vector<IpPrefix>& own() const { return own_; }

 private:
  string_view KindRefused(IpAddress address) const;

  std::vector<IpPrefix> allowed_;  // Both are sorted, and none lies inside another.
  std::vector<IpPrefix> own_;
};

}  // namespace uptier
