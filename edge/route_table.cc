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

RouteTable::RouteId RouteTable::Intern(std::vector<std::string> hops) {
  if (!hops.empty() && hops.back() == kOriginHop) hops.pop_back();
  const auto [known, is_new] = route_ids_.try_emplace(hops, routes_.size());
  if (is_new) routes_.push_back(std::move(hops));
  return known->second;
}

void RouteTable::Set(const v1::Origin& entry, RouteId route) {
  Entries& entries = entry.zone().empty() ? shared_ : zones_[entry.zone()];
  if (entry.ip().empty()) {
    entries.otherwise = route;
  } else if (const std::optional<IpAddress> address = IpAddress::TryParse(entry.ip())) {
    entries.by_address[*address] = route;
    if (route == kNone) entries.by_address.erase(*address);
  }
  if (entries.by_address.empty() && entries.otherwise == kNone) zones_.erase(entry.zone());
}

RouteTable RouteTable::With(const v1::WatchResponse& update,
                            std::span<const v1::Origin> removed) const {
  RouteTable next = update.snapshot() ? RouteTable() : *this;
  next.version_ = update.plan_version();
  for (const v1::Origin& entry : removed) next.Set(entry, kNone);
  for (const v1::Origin& entry : update.origins())
    next.Set(entry, next.Intern({entry.route().begin(), entry.route().end()}));
  for (const string_view name : update.removed_hostnames())
    IsWildcard(name) ? next.wildcards_.erase(name.substr(1)) : next.hostnames_.erase(name);
  for (const v1::Site& site : update.sites()) {
    const std::string& name = site.hostname();
    Site& entry = IsWildcard(name) ? next.wildcards_[name.substr(1)] : next.hostnames_[name];
    entry = {next.Intern({site.via().begin(), site.via().end()}), site.refused()};
  }
  next.MarkZoneEntries();
  return next;
}

void RouteTable::MarkZoneEntries() {
  any_zone_differs_throughout_ = false;
  for (const auto& [zone, entries] : zones_) {
    any_zone_differs_throughout_ |= entries.otherwise != kNone;
    for (const auto& [address, route] : entries.by_address) {
      if (const auto found = shared_.by_address.find(address); found != shared_.by_address.end())
        found->second |= kZonesDiffer;
    }
  }
}

Hops RouteTable::RouteInZone(string_view zone, IpAddress origin) const {
  RouteId route = kNone;
  if (const auto own = zones_.find(zone); own != zones_.end()) route = own->second.Find(origin);
  if (route == kNone) route = shared_.Find(origin);
  return route == kNone ? Hops() : routes_[route & ~kZonesDiffer];
}

const RouteTable::Site* RouteTable::FindSite(string_view hostname) const {
  if (const auto exact = hostnames_.find(hostname); exact != hostnames_.end())
    return &exact->second;
  // A wildcard's last label begins with a letter, which spares an IPv4 address the search.
  if (wildcards_.empty()) return nullptr;
  const string_view last_label = hostname.substr(hostname.rfind('.') + 1);
  if (last_label.empty() || !absl::ascii_isalpha(last_label.front())) return nullptr;
  for (size_t dot = hostname.find('.', 1); dot != string_view::npos;
       dot = hostname.find('.', dot + 1)) {
    if (const auto found = wildcards_.find(hostname.substr(dot)); found != wildcards_.end())
      return &found->second;
  }
  return nullptr;
}

bool RouteTable::Refuses(string_view hostname) const {
  const Site* site = FindSite(hostname);
  return site != nullptr && site->refused;
}

Hops RouteTable::Route(string_view zone, string_view origin) const {
  if (const Site* site = FindSite(origin)) return routes_[site->route];
  return Route(zone, IpAddress::TryParse(origin).value_or(AnyAddress()));
}

}  // namespace uptier::edge
