// The name by which an origin is hinted, pinned and asked about.

#pragma once

#include <compare>
#include <string>

#include "base/ip.h"
#include "base/status.h"
#include "model/zone.h"

namespace uptier {

// Names an origin: an address as one zone uses it, or as everyone does if the zone is empty, or
// else the hostname that a zone has registered it under.
struct OriginId {
  IpAddress address;  // Unset if there is a hostname.
  Zone zone;
  std::string hostname;

  // Returns the id of `name`, which is an address or a hostname. `zone` may be empty.
  static absl::StatusOr<OriginId> Parse(string_view name, string_view zone);

  bool named() const { return !hostname.empty(); }
  std::string name() const { return named() ? hostname : address.ToString(); }

  // Returns "192.0.2.7", "shop/192.0.2.7" or "shop/www.example.com". Equal ids give equal text.
  std::string ToString() const;

  auto operator<=>(const OriginId&) const = default;
};

}  // namespace uptier
