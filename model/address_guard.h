// The address guard keeps customers from pointing the fleet at what is not theirs. Customers choose
// origin addresses, and nodes connect to them from inside the operator's network.

#pragma once

#include <span>
#include <vector>

#include "base/ip.h"

namespace uptier {

// Tells which addresses an origin may have. Immutable.
class AddressGuard {
 public:
  AddressGuard() = default;

  // `own` holds the fleet's addresses. An address in `allowed` is never refused.
  AddressGuard(std::vector<IpPrefix> allowed, std::vector<IpPrefix> own);

  // Returns an error for a private, loopback, link-local, multicast or reserved address, or one of
  // the fleet's own, also where an IPv6 address carries one.
  absl::Status Check(IpAddress address) const;
  bool Allows(IpAddress address) const { return KindRefused(address).empty(); }

  // Returns a guard with only the ranges that matter to `addresses`, which it judges as this does.
  AddressGuard NarrowedTo(std::span<const IpAddress> addresses) const;

  const std::vector<IpPrefix>& allowed() const { return allowed_; }
  const std::vector<IpPrefix>& own() const { return own_; }

 private:
  // Returns what kind of refused address this is, as in "a private address", or "" if it is
  // allowed.
  string_view KindRefused(IpAddress address) const;

  // Each list is sorted, and none of its prefixes lies inside another.
  std::vector<IpPrefix> allowed_;
  std::vector<IpPrefix> own_;
};

}  // namespace uptier
