#include "model/named_origin.h"

#include <algorithm>

#include "base/web_names.h"

namespace uptier {
namespace {

std::string Reversed(string_view text) { return {text.rbegin(), text.rend()}; }

// Returns the origin's key in Registry::longest_logs_.
std::tuple<Zone, int64_t, std::string> LogKey(const NamedOrigin& origin) {
  return {origin.registration.zone, -static_cast<int64_t>(origin.purge_log.size()),
          origin.registration.hostname};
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

void NamedOrigin::Purge(const PurgeTarget& target, absl::Time now, uint64_t version) {
  if (target.kind == PurgeTarget::Kind::kSite && !target.soft) return PurgeSite(now);
  PurgeLog::Entry entry = target.ToEntry();
  entry.version = version;
  AddPurge(entry, target.kind == PurgeTarget::Kind::kUrl ? target.text : "", now);
}

void NamedOrigin::PurgeSite(absl::Time now) {
  purges.PurgeAll(now);
  purge_log = PurgeLog::Covering(purges);
}

void NamedOrigin::AddPurge(PurgeLog::Entry entry, const std::string& path, absl::Time now) {
  path.empty() ? purges.PurgeAll(now) : purges.PurgeUrl(path, now);
  entry.serial = purges.newest();
  purge_log.Add(entry);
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
  reversed_.Set(Reversed(hostname));
  if (const size_t logged = entry->purge_log.size(); logged > 0) {
    longest_logs_.Set(LogKey(*entry));
    purge_counts_.Set(entry->registration.zone, PurgesIn(entry->registration.zone) + logged);
  }
}

void Registry::Erase(const std::string& hostname) {
  const Entry* found = by_hostname_.Find(hostname);
  if (found == nullptr) return;
  for (const OriginId& key : AddressKeys(**found)) by_address_.Erase(key);
  ids_.Erase((*found)->id());
  if (const size_t logged = (*found)->purge_log.size(); logged > 0) {
    const Zone& zone = (*found)->registration.zone;
    const size_t left = PurgesIn(zone) - logged;
    left == 0 ? purge_counts_.Erase(zone) : purge_counts_.Set(zone, left);
    longest_logs_.Erase(LogKey(**found));
  }
  reversed_.Erase(Reversed(hostname));
  checked_.Erase(hostname);
  by_hostname_.Erase(hostname);
}

const NamedOrigin* Registry::Find(const OriginId& id) const {
  const Entry* found = by_hostname_.Find(id.hostname);
  if (found == nullptr) return nullptr;
  return id.zone.empty() || (*found)->registration.zone == id.zone ? found->get() : nullptr;
}

const NamedOrigin* Registry::FindCovering(const OriginId& id) const {
  if (by_hostname_.contains(id.hostname)) return Find(id);
  for (const std::string& wildcard : WildcardsOver(id.hostname)) {
    if (by_hostname_.contains(wildcard)) return Find({.zone = id.zone, .hostname = wildcard});
  }
  return nullptr;
}

const NamedOrigin* Registry::FindOverlap(const OriginId& id) const {
  const auto of_another_zone = [&](const std::string& hostname) {
    const NamedOrigin* origin = hostname == id.hostname ? nullptr : Find({.hostname = hostname});
    return origin != nullptr && origin->registration.zone != id.zone ? origin : nullptr;
  };
  for (const std::string& wildcard : WildcardsOver(id.hostname)) {
    if (const NamedOrigin* other = of_another_zone(wildcard)) return other;
  }
  if (!IsWildcard(id.hostname)) return nullptr;
  const std::string suffix = Reversed(id.hostname.substr(1));
  for (const auto& [name, none] : reversed_.From(suffix)) {
    if (!name.starts_with(suffix)) break;
    if (const NamedOrigin* other = of_another_zone(Reversed(name))) return other;
  }
  return nullptr;
}

size_t Registry::PurgesIn(const Zone& zone) const {
  const size_t* count = purge_counts_.Find(zone);
  return count == nullptr ? 0 : *count;
}

const NamedOrigin& Registry::MostPurgedIn(const Zone& zone) const {
  const auto& longest = longest_logs_.From({zone, INT64_MIN, ""}).front().first;
  return **by_hostname_.Find(std::get<std::string>(longest));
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

absl::Status OverlapError(const std::string& hostname, const NamedOrigin& other, bool name_other) {
  const Registration& theirs = other.registration;
  const bool under = std::ranges::count(WildcardsOver(hostname), theirs.hostname) > 0;
  const string_view unnamed = under ? "a wildcard" : "a hostname";
  return absl::AlreadyExistsError(absl::StrCat(
      hostname, under ? " is under " : " covers ", name_other ? theirs.hostname : unnamed,
      name_other ? " of zone " + theirs.zone.name() : " of another zone"));
}

absl::Status NoSuchOrigin(const OriginId& id) {
  return absl::NotFoundError(absl::StrCat(id.hostname, " is not registered",
                                          id.zone.empty() ? "" : " in zone ", id.zone.name()));
}

}  // namespace uptier
