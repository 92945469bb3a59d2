// The *stages* of one miss: the PoPs that it tries, in order, and what it asks of each.
//
//   a client's miss:        hubs, upper tiers, former holders, origin
//   a miss as a hub:              upper tiers, former holders, origin
//   a miss as an upper tier:                   former holders, origin
//   a miss as a former holder: nothing
//
// Each role may only ask those after it, so no mix of plans can make a loop.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "edge/table/request.h"

namespace uptier::table {

enum class Role : uint8_t {
  kHub,
  kUpperTier,
  kRelay,
  kFormerNode,  // The object's node in this PoP's former ring.
  kFormerPop,
  kOrigin,
};

struct Stage {
  Role role = Role::kOrigin;
  std::string pop;

  bool is_former_holder() const { return role == Role::kFormerNode || role == Role::kFormerPop; }
};

struct Stages {
  std::vector<Stage> list;
  string_view skipped;  // As in FetchSummary.
};

// `why_no_caches` is the reason that the miss may pass through no other cache, or is empty.
Stages StagesOf(const Request& request, const Snapshot& table, string_view why_no_caches,
                bool has_stale_copy);

// Returns every stage at a peer that any miss of the site could have.
std::vector<Stage> PeerStagesOf(const Request& request, const Snapshot& table);

// Returns the servers and the ring of a stage at a peer. They point into `table`.
PopRecord NodesOf(const Stage& stage, const Snapshot& table);

// See uptier_would_ask_peer.
bool WouldAskPeer(const Request& request);

}  // namespace uptier::table
