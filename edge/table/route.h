// The hops of one miss, in order: up to two nodes in each of its stages at a peer, and the origin's
// servers.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "edge/table/accounting.h"
#include "edge/table/request.h"
#include "edge/table/stages.h"

namespace uptier::table {

// Not thread-safe.
class Route {
 public:
  Route(Request& request, const uptier_miss& miss);
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;
  ~Route();  // Counts the last hop.

  // Each of these makes a hop the current one and returns it, or returns null.
  const uptier_hop* First();
  const uptier_hop* Next(uptier_outcome last);
  const uptier_hop* Find(const Address& address, bool is_peer);

  void Drop() { is_uncounted_ = false; }

  // Returns what the current hop's reply means, and notes in `result` how to store it.
  uptier_outcome CheckReply(Fields reply, uptier_request& result);

  void Received(int status, uint64_t bytes) {
    fetched_.status = status;
    fetched_.bytes = bytes;
  }

  FetchSummary Summary() const;

  const uptier_hop& hop() const { return hop_; }
  // Returns the KIND of Uptier-Hop for the current hop, which must be a peer.
  string_view kind() const;
  string_view role() const;  // As in HopHeader.
  string_view lookup() const { return lookup_; }
  string_view originals() const { return originals_; }
  string_view client() const { return client_; }
  uint64_t generation() const { return generation_sent_; }

 private:
  const Stage& stage() const { return stages_[stage_]; }
  string_view WhyNoCaches(const uptier_miss& miss) const;
  const uptier_hop* Begin(const uptier_hop* hop);
  const uptier_hop* After(uptier_outcome last);
  const uptier_hop* AfterFormerHolder(uptier_outcome last);
  const uptier_hop* Advance();
  bool HasTried(const Address& address) const;
  std::optional<Server> PickNode(const Stage& stage);
  std::optional<Server> PickOriginServer();
  const uptier_hop* Use(const Address& address, const Stage& stage);
  uptier_outcome CheckPeersReply(Fields reply, uptier_request& result);
  void EndStage();
  // Counts the current hop, unless that is done already.
  void CountHop(string_view result);

  Request& request_;
  uptier_node& node_;
  const bool is_write_;
  const bool has_stale_copy_;
  const std::string lookup_;
  const std::string client_;
  const std::string originals_;
  int64_t timeout_ms_ = 0;
  uint64_t generation_sent_ = 0;

  std::vector<Stage> stages_;
  size_t stage_ = 0;
  std::vector<Address> tried_;  // In this stage.
  int64_t stage_began_ms_ = 0;
  bool has_asked_again_ = false;

  string_view skipped_;
  bool has_failed_ = false;  // At an earlier hop, or it was skipped for failing.
  bool is_uncounted_ = false;
  bool is_answered_ = false;
  int64_t hop_began_ms_ = 0;
  Event fetched_;
  int64_t connect_ms_ = 0;
  std::string peers_path_;

  uptier_hop hop_ = {};
  // What `hop_` points to.
  sockaddr_storage socket_address_ = {};
  std::string connection_key_;
};

}  // namespace uptier::table
