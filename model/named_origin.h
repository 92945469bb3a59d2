// A *named origin* is a hostname that a zone has registered (see registration.h), with what has
// happened to it since: DNS answers, purges, switches to its standby, and new servers.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/time/time.h"
#include "base/endpoint.h"
#include "base/persistent_map.h"
#include "model/origin_id.h"
#include "model/purges.h"
#include "model/registration.h"

namespace uptier {

// One address that requests for an origin can go to.
struct Server {
  IpAddress address;
  uint16_t port;
  double weight;  // Its member's, shared among that member's addresses.
  size_t member;  // See NamedOrigin::MemberOf.

  std::string endpoint() const { return Endpoint{address.ToString(), port}.ToString(); }
};

struct NamedOrigin {
  static constexpr size_t kMaxAddressesPerName = 16;

  Registration registration;

  // The last good answer for each DNS name among the members.
  std::map<std::string, std::vector<IpAddress>> resolved;
  std::string resolve_error;

  // Measured addresses that the origin had before, the latest first. A new address may borrow their
  // probes: see engine/plan/pool.h.
  std::vector<IpAddress> former;

  // The same purges in their two forms. Purge, PurgeSite and AddPurge keep them in step.
  Purges purges;
  PurgeLog purge_log;
  // In a contour's own service, the main service's serial of the last purge that was copied.
  uint64_t mirrored_serial = 0;

  bool on_standby = false;
  // True if the witnesses made the last switch. They fail back only from a switch of their own.
  bool switched_by_witnesses = false;
  uint32_t switch_count = 0;

  // The endpoints that witnesses have yet to reach, which take no traffic.
  std::set<std::string> unproven;
  // The former servers of each group that has only unproven ones. They keep its traffic meanwhile.
  std::vector<Member> outgoing;

  OriginId id() const { return {.zone = registration.zone, .hostname = registration.hostname}; }

  // Purges `target`, as of plan `version`. It must be this origin's, or under its wildcard.
  void Purge(const PurgeTarget& target, absl::Time now, uint64_t version);
  // Makes a hard purge of the whole site, which empties the log.
  void PurgeSite(absl::Time now);
  // Logs `entry` under a new serial. A cache with no module purges `path`, or if that is empty, the
  // whole site.
  void AddPurge(PurgeLog::Entry entry, const std::string& path, absl::Time now);

  // Returns the servers of every member, whether or not they take traffic.
  std::vector<Server> Servers() const;
  // Returns the member, registered or outgoing, that `server` is an address of.
  const Member& MemberOf(const Server& server) const;

  // Returns the servers that take the traffic when `group` is in use: its proven servers, or if it
  // has none, its outgoing ones.
  std::vector<Server> ServersIn(const ServerGroup& group) const;

  // Returns the group that the edges of `contour` use: the contour's own copy if that has servers,
  // and otherwise the main or the standby group.
  ServerGroup GroupFor(const std::string& contour) const;
  std::vector<Server> ServersFor(const std::string& contour) const {
    return ServersIn(GroupFor(contour));
  }

  bool operator==(const NamedOrigin&) const = default;
};

// All named origins. Copies share what they have not changed, so a plan with one more is cheap to
// make.
class Registry {
 public:
  using Entry = std::shared_ptr<const NamedOrigin>;

  // Adds `origin`, in place of any that has its hostname.
  void Put(NamedOrigin origin);
  void Erase(const std::string& hostname);

  size_t size() const { return by_hostname_.size(); }

  // Returns every origin's Entry, sorted by hostname.
  auto all() const { return std::views::values(by_hostname_); }

  // Like all(), for the origins that witnesses check: those with a standby or an unproven server.
  auto checked() const { return std::views::values(checked_); }

  // Returns the origin with the id's hostname. Returns null if there is none, or if the id names a
  // zone that is not the origin's.
  const NamedOrigin* Find(const OriginId& id) const;

  // Like Find, but if the hostname is not registered, takes the most specific wildcard over it.
  const NamedOrigin* FindCovering(const OriginId& id) const;

  // Returns an origin that keeps the id's zone from having its hostname, or null: another zone's
  // wildcard over it, or if it is a wildcard itself, another zone's origin under it.
  const NamedOrigin* FindOverlap(const OriginId& id) const;

  // Returns how many entries the purge logs of a zone have together.
  size_t PurgesIn(const Zone& zone) const;
  // Returns the zone's origin with the longest purge log. PurgesIn(zone) must not be 0.
  const NamedOrigin& MostPurgedIn(const Zone& zone) const;

  // Returns the ids of a zone's origins, sorted. With no zone, returns those of every zone.
  std::vector<OriginId> IdsIn(const Zone& zone) const;

  // Returns the ids of the origins in `zone`, or with no zone of all, that have a server at
  // `address`.
  std::vector<OriginId> IdsAt(IpAddress address, const Zone& zone) const;
  bool HasServerAt(IpAddress address) const;

 private:
  PersistentMap<std::string, Entry> by_hostname_;
  PersistentMap<std::string, Entry> checked_;
  PersistentSet<OriginId> ids_;
  PersistentSet<OriginId> by_address_;  // Each id again for each server, with the address set.
  // The hostnames spelt backwards, so that those under one wildcard are neighbours.
  PersistentSet<std::string> reversed_;
  // For each purge log with entries: its zone, minus its size, and its hostname.
  PersistentSet<std::tuple<Zone, int64_t, std::string>> longest_logs_;
  PersistentMap<Zone, size_t> purge_counts_;
};

// Returns the AlreadyExists error for a hostname that FindOverlap found `other` for. Unless
// `name_other`, the message gives away neither that origin nor its zone.
absl::Status OverlapError(const std::string& hostname, const NamedOrigin& other, bool name_other);

// Returns the NotFound error for a hostname that is not registered.
absl::Status NoSuchOrigin(const OriginId& id);

}  // namespace uptier
