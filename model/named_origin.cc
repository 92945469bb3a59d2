#include "model/named_origin.h"

#include <algorithm>

#include "base/web_names.h"

namespace uptier {
namespace {

uint64_t NextGeneration(const Purges& purges, absl::Time now) {
  return std::max<uint64_t>(purges.newest() + 1, absl::ToUnixSeconds(now));
}

// Returns the origin's keys in Registry::by_address_.
std::vector<OriginId> AddressKeys(const NamedOrigin& origin) {
  std::vector<OriginId> keys;
  const auto add = [&](IpAddress address) {
    keys.push_back({address, origin.registration.zone, origin.registration.hostname});
  };
  for (const Server& server : origin.Servers()) add(server.address);
  for (const Member& member : origin.outgoing) {
    if (const std::optional<IpAddress> address = IpAddress::TryParse(member.name)) add(*address);
  }
  return keys;
}

}  // namespace

uint64_t Purges::newest() const {
  uint64_t newest = all;
  for (const auto& [path, generation] : urls) newest = std::max(newest, generation);
  return newest;
}

void Purges::PurgeAll(absl::Time now) { *this = {.all = NextGeneration(*this, now)}; }

void Purges::PurgeUrl(const std::string& path, absl::Time now) {
  const uint64_t generation = NextGeneration(*this, now);
  urls[path] = generation;
  if (urls.size() > kMaxUrls) *this = {.all = generation};
}

void Purges::Merge(const Purges& other) {
  all = std::max(all, other.all);
  for (const auto& [path, generation] : other.urls) urls[path] = std::max(urls[path], generation);
  std::erase_if(urls, [&](const auto& url) { return url.second <= all; });
  if (urls.size() > kMaxUrls) *this = {.all = newest()};
}

const Member& NamedOrigin::MemberOf(const Server& server) const {
  const size_t listed = registration.members.size();
  return server.member < listed ? registration.members[server.member]
                                : outgoing[server.member - listed];
}

std::vector<Server> NamedOrigin::ServersIn(const ServerGroup& group) const {
  std::vector<Server> servers = Servers();
  std::erase_if(servers, [&](const Server& server) {
    return MemberOf(server).group != group ||
           (!unproven.empty() && unproven.contains(server.endpoint()));
  });
  if (!servers.empty()) return servers;
  for (size_t i = 0; i < outgoing.size(); ++i) {
    const Member& member = outgoing[i];
    if (const std::optional<IpAddress> address = IpAddress::TryParse(member.name);
        address && member.group == group) {
      servers.push_back({*address, static_cast<uint16_t>(member.port),
                         static_cast<double>(member.weight), registration.members.size() + i});
    }
  }
  return servers;
}

ServerGroup NamedOrigin::GroupFor(const std::string& contour) const {
  if (!contour.empty() && !ServersIn({contour}).empty()) return {contour};
  return {.standby = on_standby};
}

std::vector<Server> NamedOrigin::Servers() const {
  std::vector<Server> servers;
  for (size_t index = 0; index < registration.members.size(); ++index) {
    const Member& member = registration.members[index];
    const auto add = [&](IpAddress address, size_t sharing) {
      servers.push_back({address, static_cast<uint16_t>(member.port),
                         member.weight / static_cast<double>(sharing), index});
    };
    if (const auto found = resolved.find(member.name); found != resolved.end()) {
      for (const IpAddress address : found->second) add(address, found->second.size());
    } else if (const std::optional<IpAddress> address = IpAddress::TryParse(member.name)) {
      add(*address, 1);
    }
  }
  return servers;
}

void Registry::Put(NamedOrigin origin) {
  const Entry entry = std::make_shared<const NamedOrigin>(std::move(origin));
  const std::string& hostname = entry->registration.hostname;
  Erase(hostname);
  by_hostname_.Set(hostname, entry);
  if (entry->registration.has_standby() || !entry->unproven.empty()) checked_.Set(hostname, entry);
  ids_.Set(entry->id());
  for (const OriginId& key : AddressKeys(*entry)) by_address_.Set(key);
}

void Registry::Erase(const std::string& hostname) {
  const Entry* found = by_hostname_.Find(hostname);
  if (found == nullptr) return;
  for (const OriginId& key : AddressKeys(**found)) by_address_.Erase(key);
  ids_.Erase((*found)->id());
  checked_.Erase(hostname);
  by_hostname_.Erase(hostname);
}

const NamedOrigin* Registry::Find(const OriginId& id) const {
  const Entry* found = by_hostname_.Find(id.hostname);
  if (found == nullptr) return nullptr;
  return id.zone.empty() || (*found)->registration.zone == id.zone ? found->get() : nullptr;
}

std::vector<OriginId> Registry::IdsIn(const Zone& zone) const {
  std::vector<OriginId> ids;
  for (const auto& [id, none] : ids_.From({.zone = zone})) {
    if (!zone.empty() && id.zone != zone) break;
    ids.push_back(id);
  }
  return ids;
}

std::vector<OriginId> Registry::IdsAt(IpAddress address, const Zone& zone) const {
  std::vector<OriginId> ids;
  for (const auto& [key, none] : by_address_.From({address, zone})) {
    if (key.address != address || (!zone.empty() && key.zone != zone)) break;
    ids.push_back({.zone = key.zone, .hostname = key.hostname});
  }
  return ids;
}

bool Registry::HasServerAt(IpAddress address) const {
  const auto rest = by_address_.From({address});
  return !rest.empty() && rest.front().first.address == address;
}

absl::Status NoSuchOrigin(const OriginId& id) {
  return absl::NotFoundError(absl::StrCat(id.hostname, " is not registered",
                                          id.zone.empty() ? "" : " in zone ", id.zone.name()));
}

}  // namespace uptier
