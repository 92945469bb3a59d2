// One version of a PoP's routes, laid out for look-up.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "base/ip.h"
#include "edge/sharded_map.h"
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
  // for that update. The copy shares with this table nearly all that the update leaves alone.
  RouteTable With(const v1::WatchResponse& update, std::span<const v1::Origin> removed) const;

  uint64_t version() const { return version_; }

  // Returns the hops for a miss to the address `origin`. The result lasts as long as the table.
  // `zone` may be empty.
  Hops Route(string_view zone, IpAddress origin) const {
    const SharedEntry* found = shared_.Find(origin);
    const bool plain =
        found != nullptr && found->zones_that_differ == 0 && zones_with_default_ == 0;
    return plain ? *found->route : RouteInZone(zone, origin);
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
  // An element of `routes_`, or null for none.
  using KnownRoute = const std::vector<std::string>*;

  struct AnyCase {
    using is_transparent = void;
    size_t operator()(string_view text) const;
    bool operator()(string_view a, string_view b) const { return absl::EqualsIgnoreCase(a, b); }
  };
  template <typename Value>
  using ByName = ShardedMap<absl::flat_hash_map<std::string, Value, AnyCase, AnyCase>>;

  // The route that all zones share for an address. It is null only while some zone differs.
  struct SharedEntry {
    KnownRoute route = nullptr;
    size_t zones_that_differ = 0;  // So that most addresses need no second look-up.
  };

  struct ZoneEntries {
    absl::flat_hash_map<IpAddress, KnownRoute> by_address;
    KnownRoute otherwise = nullptr;
  };

  // The route of a named origin.
  struct Site {
    KnownRoute route = nullptr;
    bool refused = false;
  };

  // Returns the site that is registered as `hostname` or covers it, or null.
  const Site* FindSite(string_view hostname) const;
  Hops RouteInZone(string_view zone, IpAddress origin) const;
  KnownRoute Intern(std::vector<std::string> hops);
  void Set(const v1::Origin& entry, KnownRoute route);
  void SetDefault(const std::string& zone, KnownRoute route);
  void SetAddress(const std::string& zone, IpAddress address, KnownRoute route);

  uint64_t version_ = 0;
  // The distinct routes. There are few, since each is at most a pair of PoPs.
  ShardedMap<absl::flat_hash_map<std::vector<std::string>,
                                 std::shared_ptr<const std::vector<std::string>>>>
      routes_;
  ShardedMap<absl::flat_hash_map<IpAddress, SharedEntry>> shared_;
  KnownRoute otherwise_ = nullptr;
  ByName<ZoneEntries> zones_;
  size_t zones_with_default_ = 0;
  ByName<Site> hostnames_;
  ByName<Site> wildcards_;  // By what follows the star, such as ".shop.example".
};

}  // namespace uptier::edge
