// Frees the requests that wait for a hung peer.
//
// On a connection that is kept alive, a hung peer and a slow origin look the same, and a cache
// would wait out the origin's whole time-out. So when a request has had no reply for a second, the
// agent checks that peer on a connection of its own. If the peer does not answer that either, the
// agent aborts the cache's silent connections to it, and the cache goes on to its next hop.

#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "edge/agent/config.h"
#include "edge/held_plan.h"

namespace uptier::edge {

class PeerWatch {
 public:
  using Servers = std::set<std::pair<IpAddress, uint16_t>>;

  // How long a request may go unanswered before its peer is checked.
  static constexpr absl::Duration kPatience = absl::Seconds(1);

  explicit PeerWatch(RenderSettings settings, absl::Duration patience = kPatience)
      : settings_(std::move(settings)), patience_(patience) {}

  // Returns the servers to watch: the nodes, and beside nginx this node's Varnish, for which the
  // gate would wait in the same way.
  Servers ServersOf(const HeldPlan& plan) const;

  // Checks those of `servers` that a request is waiting for, and aborts the connections to each
  // that is hung. Blocks for up to `tiers.connect_timeout`.
  absl::Status FreeStalledRequests(const Servers& servers) const;

 private:
  const RenderSettings settings_;
  const absl::Duration patience_;
};

}  // namespace uptier::edge
