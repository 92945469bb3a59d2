// One version of a PoP's routes, laid out for look-up.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "base/ip.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier::edge {

// The PoPs to try for a miss, in order, before the origin itself. Often there are none.
using Hops = std::span<const std::string>;

// Where one miss goes.
struct MissRoute {
  Hops via;
  // The PoP is in a sealed contour that has no copy of the origin. The miss must then go nowhere,
  // not even to the origin.
  bool refused = false;
};

// A map from a zone and an origin to the hops for a miss. Zones and hostnames match in any case. An
// empty table sends everything to the origin. A look-up never allocates. Immutable, so any number
// of threads may share one.
class RouteTable {
 public:
  // Returns a copy of this table with `update` applied. `removed` is what HeldPlan::Apply returned
  // for that update.
  RouteTable With(const v1::WatchResponse& update, std::span<const v1::Origin> removed) const;

  uint64_t version() const { return version_; }

  // Returns the hops for a miss to the address `origin`. The result lasts as long as the table.
  // `zone` may be empty.
  Hops Route(string_view zone, IpAddress origin) const {
    const auto found = shared_.by_address.find(origin);
    const bool plain = found != shared_.by_address.end() && found->second < kZonesDiffer &&
                       !any_zone_differs_throughout_;
    return plain ? routes_[found->second] : RouteInZone(zone, origin);
  }

  // Returns the hops for a miss to `origin`, which is a hostname or an address as text. A hostname
  // that is not registered takes the most specific wildcard over it.
  Hops Route(string_view zone, string_view origin) const;

  // Like Route, but tells a refused miss from one that goes straight to the origin.
  MissRoute Find(string_view zone, IpAddress origin) const { return {Route(zone, origin)}; }
  MissRoute Find(string_view zone, string_view origin) const {
    const Hops via = Route(zone, origin);
    return {via, via.empty() && Refuses(origin)};
  }

  // Returns MissRoute::refused for a named origin.
  bool Refuses(string_view hostname) const;

 private:
  using RouteId = uint32_t;
  static constexpr RouteId kNone = UINT32_MAX;

  // A flag on a shared entry whose address some zone has had an entry for. An entry without the
  // flag needs no second look-up.
  static constexpr RouteId kZonesDiffer = RouteId{1} << 31;

  struct AnyCase {
    using is_transparent = void;
    size_t operator()(string_view text) const;
    bool operator()(string_view a, string_view b) const { return absl::EqualsIgnoreCase(a, b); }
  };
  template <typename Value>
  using ByName = absl::flat_hash_map<std::string, Value, AnyCase, AnyCase>;

  // The routes of one zone, or those that all zones share.
  struct Entries {
    absl::flat_hash_map<IpAddress, RouteId> by_address;
    RouteId otherwise = kNone;

    RouteId Find(IpAddress address) const {
      const auto found = by_address.find(address);
      return found == by_address.end() ? otherwise : found->second;
    }
  };

  // The route of a named origin.
  struct Site {
    RouteId route;
    bool refused;
  };

  // Returns the site that is registered as `hostname` or covers it, or null.
  const Site* FindSite(string_view hostname) const;
  Hops RouteInZone(string_view zone, IpAddress origin) const;
  void MarkZoneEntries();
  RouteId Intern(std::vector<std::string> hops);
  void Set(const v1::Origin& entry, RouteId route);

  uint64_t version_ = 0;
  // The distinct routes, by RouteId. There are few, since each is at most a pair of PoPs.
  std::vector<std::vector<std::string>> routes_;
  std::map<std::vector<std::string>, RouteId> route_ids_;
  Entries shared_;
  ByName<Entries> zones_;
  ByName<Site> hostnames_;
  ByName<Site> wildcards_;  // By what follows the star, such as ".shop.example".
  bool any_zone_differs_throughout_ = false;
};

}  // namespace uptier::edge
