// Frees the requests that wait for a hung peer.
//
// On a connection that is kept alive, a hung peer and a slow origin look the same, and a cache
// would wait out the origin's whole time-out. So when a request has had no reply for a second, the
// agent checks that peer on a connection of its own. If the peer does not answer that either, the
// agent aborts the cache's silent connections to it, and the cache goes on to its next hop.

#pragma once

#include <utility>

#include "base/net/socket_table.h"
#include "edge/agent/config.h"
#include "edge/held_plan.h"

namespace uptier::edge {

// Not thread-safe.
class PeerWatch {
 public:
  static constexpr absl::Duration kInterval = absl::Milliseconds(500);

  explicit PeerWatch(RenderSettings settings) : settings_(std::move(settings)) {}

  // Checks each node of `plan` that a request is waiting for, and aborts the connections to those
  // that are hung. Beside nginx it also watches this node's Varnish, for which the gate would wait
  // in the same way. Blocks for up to `tiers.connect_timeout`. Call it once in each kInterval.
  absl::Status FreeStalledRequests(const HeldPlan& plan);

 private:
  TcpServers ServersOf(const HeldPlan& plan) const;
  TcpServers FindHung(const TcpServers& awaited) const;

  const RenderSettings settings_;
  // A cache repeats an aborted request on a new connection, so a verdict holds for two more calls.
  TcpServers hung_;
  int calls_left_ = 0;
};

}  // namespace uptier::edge
