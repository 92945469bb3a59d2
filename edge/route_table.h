// One version of a PoP's routes, laid out for look-up.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "base/ip.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier::edge {

// The PoPs to try for a miss, in order, before the origin itself. Often there are none.
using Hops = std::span<const std::string>;

// Immutable, so any number of threads may share one. A look-up never allocates. Zones and hostnames
// match in any case. An empty table sends everything to the origin.
class RouteTable {
 public:
  // This table after an update. `removed` is what HeldPlan::Apply gave for it.
  RouteTable With(const v1::WatchResponse& update, std::span<const v1::Origin> removed) const;

  uint64_t version() const { return version_; }

  // The result lasts as long as the table. `zone` may be empty.
  Hops Route(string_view zone, IpAddress origin) const {
    const auto found = shared_.by_address.find(origin);
    const bool plain = found != shared_.by_address.end() && found->second < kZonesDiffer &&
                       !any_zone_differs_throughout_;
    return plain ? routes_[found->second] : RouteInZone(zone, origin);
  }

  // `origin` is the hostname of a named origin, or an address as text.
  Hops Route(string_view zone, string_view origin) const;

  // True if the PoP is in a sealed contour that has no copy of this named origin. Then the miss is
  // to go nowhere, although its route is as empty as one that leads straight to the origin.
  bool Refuses(string_view hostname) const { return refused_.contains(hostname); }

 private:
  using RouteId = uint32_t;
  static constexpr RouteId kNone = UINT32_MAX;

  // Marks a shared entry whose address some zone has had an entry for. Others need no second
  // look-up.
  static constexpr RouteId kZonesDiffer = RouteId{1} << 31;

  struct AnyCase {
    using is_transparent = void;
    size_t operator()(string_view text) const;
    bool operator()(string_view a, string_view b) const { return absl::EqualsIgnoreCase(a, b); }
  };
  template <typename Value>
  using ByName = absl::flat_hash_map<std::string, Value, AnyCase, AnyCase>;

  struct Entries {
    absl::flat_hash_map<IpAddress, RouteId> by_address;
    RouteId otherwise = kNone;

    RouteId Find(IpAddress address) const {
      const auto found = by_address.find(address);
      return found == by_address.end() ? otherwise : found->second;
    }
  };

  Hops RouteInZone(string_view zone, IpAddress origin) const;
  void MarkZoneEntries();
  RouteId Intern(std::vector<std::string> hops);
  void Set(const v1::Origin& entry, RouteId route);

  uint64_t version_ = 0;
  std::vector<std::vector<std::string>> routes_;  // Few, since they are pairs of PoPs.
  std::map<std::vector<std::string>, RouteId> route_ids_;
  Entries shared_;
  ByName<Entries> zones_;
  ByName<RouteId> hostnames_;
  absl::flat_hash_set<std::string, AnyCase, AnyCase> refused_;
  bool any_zone_differs_throughout_ = false;
};

}  // namespace uptier::edge
