#include "edge/route_table.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/stable_hash.h"
#include "base/web_names.h"
#include "model/inventory.h"

namespace uptier::edge {

size_t RouteTable::AnyCase::operator()(string_view text) const {
  constexpr uint64_t kLowerCaseBits = 0x2020202020202020;
  uint64_t hash = text.size();
  for (; !text.empty(); text.remove_prefix(std::min(text.size(), sizeof hash))) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), std::min(text.size(), sizeof word));
    hash = Scramble(hash ^ (word | kLowerCaseBits));
  }
  return hash;
}

RouteTable::KnownRoute RouteTable::Intern(std::vector<std::string> hops) {
  if (!hops.empty() && hops.back() == kOriginHop) hops.pop_back();
  if (const auto* known = routes_.Find(hops)) return known->get();
  return (routes_[hops] = std::make_shared<const std::vector<std::string>>(hops)).get();
}

void RouteTable::SetDefault(const std::string& zone, KnownRoute route) {
  const KnownRoute before =
      std::exchange(zone.empty() ? otherwise_ : zones_[zone].otherwise, route);
  if (!zone.empty())
    zones_with_default_ += (route != nullptr ? 1 : 0) - (before != nullptr ? 1 : 0);
}

void RouteTable::SetAddress(const std::string& zone, IpAddress address, KnownRoute route) {
  SharedEntry& shared = shared_[address];
  if (zone.empty()) {
    shared.route = route;
  } else if (route == nullptr) {
    shared.zones_that_differ -= zones_[zone].by_address.erase(address);
  } else if (zones_[zone].by_address.insert_or_assign(address, route).second) {
    ++shared.zones_that_differ;
  }
  if (shared.route == nullptr && shared.zones_that_differ == 0) shared_.Erase(address);
}

void RouteTable::Set(const v1::Origin& entry, KnownRoute route) {
  if (entry.ip().empty()) {
    SetDefault(entry.zone(), route);
  } else if (const std::optional<IpAddress> address = IpAddress::TryParse(entry.ip())) {
    SetAddress(entry.zone(), *address, route);
  }
  if (const ZoneEntries* own = zones_.Find(entry.zone());
      own != nullptr && own->by_address.empty() && own->otherwise == nullptr) {
    zones_.Erase(entry.zone());
  }
}

RouteTable RouteTable::With(const v1::WatchResponse& update,
                            std::span<const v1::Origin> removed) const {
  RouteTable next = update.snapshot() ? RouteTable() : *this;
  next.version_ = update.plan_version();
  for (const v1::Origin& entry : removed) next.Set(entry, nullptr);
  for (const v1::Origin& entry : update.origins())
    next.Set(entry, next.Intern({entry.route().begin(), entry.route().end()}));
  for (const string_view name : update.removed_hostnames())
    IsWildcard(name) ? next.wildcards_.Erase(name.substr(1)) : next.hostnames_.Erase(name);
  for (const v1::Site& site : update.sites()) {
    const std::string& name = site.hostname();
    Site& entry = IsWildcard(name) ? next.wildcards_[name.substr(1)] : next.hostnames_[name];
    entry = {next.Intern({site.via().begin(), site.via().end()}), site.refused()};
  }
  return next;
}

Hops RouteTable::RouteInZone(string_view zone, IpAddress origin) const {
  KnownRoute route = nullptr;
  if (const ZoneEntries* own = zones_.Find(zone)) {
    const auto found = own->by_address.find(origin);
    route = found == own->by_address.end() ? own->otherwise : found->second;
  }
  if (route != nullptr) return *route;
  const SharedEntry* shared = shared_.Find(origin);
  route = shared != nullptr && shared->route != nullptr ? shared->route : otherwise_;
  return route == nullptr ? Hops() : *route;
}

const RouteTable::Site* RouteTable::FindSite(string_view hostname) const {
  if (const Site* exact = hostnames_.Find(hostname)) return exact;
  // A wildcard's last label begins with a letter, which spares an IPv4 address the search.
  if (wildcards_.empty()) return nullptr;
  const string_view last_label = hostname.substr(hostname.rfind('.') + 1);
  if (last_label.empty() || !absl::ascii_isalpha(last_label.front())) return nullptr;
  for (size_t dot = hostname.find('.', 1); dot != string_view::npos;
       dot = hostname.find('.', dot + 1)) {
    if (const Site* found = wildcards_.Find(hostname.substr(dot))) return found;
  }
  return nullptr;
}

bool RouteTable::Refuses(string_view hostname) const {
  const Site* site = FindSite(hostname);
  return site != nullptr && site->refused;
}

Hops RouteTable::Route(string_view zone, string_view origin) const {
  if (const Site* site = FindSite(origin)) return *site->route;
  return Route(zone, IpAddress::TryParse(origin).value_or(AnyAddress()));
}

}  // namespace uptier::edge
