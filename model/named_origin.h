// A *named origin* is a hostname that a zone has registered (see registration.h), with what has
// happened to it since: DNS answers, purges, switches to its standby, and new servers.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/endpoint.h"
#include "base/persistent_map.h"
#include "model/origin_id.h"
#include "model/registration.h"

namespace uptier {

// The purges of one named origin. A purge deletes nothing. It gives the content a new *generation*,
// which is part of the cache key, so the old copies are never asked for again. Generation 0 adds
// nothing to a key.
//
// A generation is the time in seconds where it can be, so that none is ever used twice, even by a
// service that was restored from a backup.
struct Purges {
  // Every node holds the list, so one more URL than this purges the whole hostname in its place.
  static constexpr size_t kMaxUrls = 1000;

  uint64_t all = 0;                      // The generation of the whole hostname.
  std::map<std::string, uint64_t> urls;  // Generations by path. Each is newer than `all`.

  void PurgeAll(absl::Time now);
  void PurgeUrl(const std::string& path, absl::Time now);

  // Adds the purges of `other`, keeping the newer generation wherever both have one.
  void Merge(const Purges& other);

  uint64_t newest() const;

  bool operator==(const Purges&) const = default;
};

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

  Purges purges;

  bool on_standby = false;
  // True if the witnesses made the last switch. They fail back only from a switch of their own.
  bool switched_by_witnesses = false;
  uint32_t switch_count = 0;

  // The endpoints that witnesses have yet to reach, which take no traffic.
  std::set<std::string> unproven;
  // The former servers of each group that has only unproven ones. They keep its traffic meanwhile.
  std::vector<Member> outgoing;

  OriginId id() const { return {.zone = registration.zone, .hostname = registration.hostname}; }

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
};

// Returns the NotFound error for a hostname that is not registered.
absl::Status NoSuchOrigin(const OriginId& id);

}  // namespace uptier
