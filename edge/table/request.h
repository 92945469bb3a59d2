// One request's site, and what its site's purges mean for it.
//
// Each purge has a *serial*, and each stored object a *stamp*: the newest serial that was known
// when its fetch began. An object is purged if a purge that covers it has a higher serial than its
// stamp. No clock is compared, and a fill that a purge overtakes is purged too.

#pragma once

#include <string>
#include <vector>

#include "edge/table/node.h"
#include "edge/table/records.h"
#include "edge/table/tier_headers.h"

namespace uptier::table {

// Not thread-safe. It copies what it needs, so a long request keeps no old table mapped.
class Request {
 public:
  // `site` may be empty only for a peer, whose request is then declined.
  Request(uptier_node& node, const uptier_arrival& arrival, FoundSite site, const NodeRecord& self);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  uptier_node& node() const { return node_; }
  const uptier_request& facts() const { return facts_; }
  string_view hostname() const { return View(facts_.hostname); }
  string_view target() const { return View(facts_.target); }
  string_view node_name() const { return node_name_; }
  string_view own_pop() const { return own_pop_; }
  string_view site_name() const { return site_name_; }
  const SiteRecord& site() const { return site_; }

  bool is_for_hub() const { return facts_.source == UPTIER_PEER && peers_hop_.role == kAsHub; }
  bool is_read() const { return is_read_; }
  bool is_upgrade() const { return is_upgrade_; }

  // What the peer said. Both are empty for a client.
  const HopHeader& peers_hop() const { return peers_hop_; }
  string_view peers_next_hop() const { return peers_next_hop_; }

  // Returns whether the client sent this very line, and named it in Connection.
  bool IsHopByHop(const uptier_field& field) const;

  // Returns the stamp of a fetch that begins now.
  uint64_t serial() const { return serial_; }
  // Returns whether a peer with no module has put a purge in the key that this node does not know.
  bool is_ahead_by_key() const { return is_ahead_by_key_; }
  // Returns the stamp of an object that was stored before the module was loaded.
  uint64_t stamp_of_unstamped() const { return stamp_of_unstamped_; }

  // Returns whether the object with these fields is purged. From then on, KnownToCover includes the
  // purges of its tags.
  uptier_purge_state Check(Fields object);

  // Returns the purges that an upper tier must honour for this object.
  KnownPurges KnownToCover() const;

  // Returns the generation that a node with no module has for this URL.
  uint64_t RenderedGeneration() const;

 private:
  void ReadPeer(Fields fields);
  void ReadFields(string_view method, Fields fields);
  void MakeGeneration(int loops);
  bool IsOutOfStep(Fields fields) const;
  std::string Url() const;
  PurgeRecord Find(const Snapshot& table, uint64_t purge_key) const;
  // Returns the purges that cover the URL whatever its tags, and those that the peer knows of.
  PurgeRecord OfUrl(const Snapshot& table) const;

  // Returns a copy of `text` that lasts as long as the request. The constructor reserves the room.
  string_view Keep(string_view text);

  uptier_node& node_;
  uptier_request facts_ = {};
  std::string kept_;
  string_view node_name_;
  string_view own_pop_;
  string_view site_name_;
  SiteRecord site_;
  std::string generation_;
  bool is_read_ = false;
  bool is_upgrade_ = false;
  bool is_ahead_by_key_ = false;
  std::vector<std::pair<std::string, std::string>> hop_by_hop_;

  HopHeader peers_hop_;
  string_view peers_next_hop_;
  std::vector<std::pair<std::string, std::string>> originals_;
  std::vector<uptier_field> original_fields_;  // They point into `originals_`.

  uint64_t serial_ = 0;
  uint64_t stamp_of_unstamped_ = 0;
  PurgeRecord seen_;  // The purges that cover the objects that were checked.
};

// Returns whether an Upgrade header asks for another protocol than a version of HTTP.
bool IsUpgrade(string_view value);

}  // namespace uptier::table
