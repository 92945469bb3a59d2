// The hops of one miss, in order: up to two nodes in each of two upper tiers, and then the origin's
// servers. A peer's miss goes only to the origin, so no mix of plans can make a loop.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "edge/table/request.h"

namespace uptier::table {

// Not thread-safe.
class Route {
 public:
  Route(Request& request, const uptier_miss& miss);
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;

  // Each of these makes a hop the current one and returns it, or returns null.
  const uptier_hop* First();
  const uptier_hop* Next(uptier_outcome last);
  const uptier_hop* Find(const Address& address, bool is_peer);

  // Returns whether the object belongs on another node than this one.
  bool BeginsAtPeer();

  // Returns what the current hop's reply means, and notes in `result` how to store it.
  uptier_outcome CheckReply(Fields reply, uptier_request& result);

  const uptier_hop& hop() const { return hop_; }
  // Returns the KIND of Uptier-Hop for the current hop, which must be a peer.
  string_view kind() const;
  string_view lookup() const { return lookup_; }
  string_view originals() const { return originals_; }
  string_view client() const { return client_; }
  uint64_t generation() const { return generation_sent_; }
  string_view node_name() const { return node_name_; }

 private:
  // A PoP to ask, or with no name the origin.
  struct Stage {
    std::string pop;
    bool relay = false;
  };

  std::vector<std::string> UpperTiers(const Snapshot& table, string_view own_pop) const;
  const uptier_hop* Advance();
  bool HasTried(const Address& address) const;
  std::optional<Server> PickNode(const Stage& stage);
  std::optional<Server> PickOriginServer();
  const uptier_hop* Use(const Address& address, string_view pop);
  void EndStage();

  Request& request_;
  uptier_node& node_;
  const bool is_write_;
  const bool has_stale_copy_;
  const std::string lookup_;
  const std::string client_;
  const std::string originals_;
  int64_t timeout_ms_ = 0;
  std::string node_name_;
  uint64_t generation_sent_ = 0;

  std::vector<Stage> stages_;
  size_t stage_ = 0;
  std::vector<Address> tried_;  // In this stage.
  int64_t stage_began_ms_ = 0;
  bool has_asked_again_ = false;

  uptier_hop hop_ = {};
  // What `hop_` points to.
  sockaddr_storage socket_address_ = {};
  std::string connection_key_;
};

}  // namespace uptier::table
