// A registered origin, with what has happened to it since.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/endpoint.h"
#include "model/origin_id.h"
#include "model/registration.h"

namespace uptier {

// A purge deletes nothing. It gives the content a new *generation*, which is part of the cache key,
// so the old copies are never asked for again. Generation 0 adds nothing to a key.
struct Purges {
  // Every node holds the list, so one more URL than this purges the whole hostname in its place.
  static constexpr size_t kMaxUrls = 1000;

  uint64_t all = 0;
  std::map<std::string, uint64_t> urls;  // By path. Each is newer than `all`.

  // A generation is the time in seconds where it can be, so that none is ever used twice, even by
  // a service that was restored from a backup.
  void PurgeAll(absl::Time now);
  void PurgeUrl(const std::string& path, absl::Time now);

  // Keeps every purge of both.
  void Merge(const Purges& other);

  uint64_t newest() const;

  bool operator==(const Purges&) const = default;
};

// One address that requests for an origin can go to.
struct Server {
  IpAddress address;
  uint16_t port;
  double weight;  // Its member's, shared among that member's addresses.
  size_t member;

  std::string endpoint() const { return Endpoint{address.ToString(), port}.ToString(); }
};

struct NamedOrigin {
  static constexpr size_t kMaxAddressesPerName = 16;

  Registration registration;

  // The last good answer for each DNS name among the members.
  std::map<std::string, std::vector<IpAddress>> resolved;
  std::string resolve_error;

  // Addresses that it had and that were measured, the latest first. See pool.h.
  std::vector<IpAddress> former;

  Purges purges;

  bool on_standby = false;
  bool switched_by_witnesses = false;  // They fail back only from their own switch.
  uint32_t switch_count = 0;

  // The endpoints that witnesses have yet to reach. At a post that has no other, the servers that
  // it had before go on meanwhile.
  std::set<std::string> unproven;
  std::vector<Member> outgoing;

  OriginId id() const { return {.zone = registration.zone, .hostname = registration.hostname}; }

  // Those of every member, whether or not they take traffic.
  std::vector<Server> Servers() const;
  const Member& MemberOf(const Server& server) const;

  // Those that take the traffic when `group` has it.
  std::vector<Server> ServersIn(const ServerGroup& group) const;

  // The one post that the edges of a contour use.
  ServerGroup GroupFor(const std::string& contour) const;
  std::vector<Server> ServersFor(const std::string& contour) const {
    return ServersIn(GroupFor(contour));
  }

  bool operator==(const NamedOrigin&) const = default;
};

// All named origins. Copies share them, so a plan that changes none costs nothing more.
class Registry {
 public:
  using Entry = std::shared_ptr<const NamedOrigin>;

  // Replaces all of a zone's origins, or with no zone, every origin.
  void SetZone(const Zone& zone, std::vector<NamedOrigin> origins);

  // By hostname.
  std::span<const Entry> all() const { return *entries_; }

  // Null unless the hostname is registered, and to the id's zone if it has one.
  const NamedOrigin* Find(const OriginId& id) const;

  // Sorted. With no zone, those of every zone.
  std::vector<OriginId> IdsIn(const Zone& zone) const;

 private:
  std::shared_ptr<const std::vector<Entry>> entries_ = std::make_shared<std::vector<Entry>>();
};

absl::Status NoSuchOrigin(const OriginId& id);

}  // namespace uptier
