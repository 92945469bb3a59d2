#include "edge/agent/peer_watch.h"

#include <vector>

#include "base/os/log.h"
#include "probes/prober/reach.h"

namespace uptier::edge {
namespace {

// How long a request may go unanswered before its peer is checked.
constexpr absl::Duration kPatience = absl::Seconds(1);

// How long a connection to a peer that was just found hung may be silent.
constexpr absl::Duration kPatienceWithHung = absl::Milliseconds(250);

// Returns the connections to `servers` on which nothing has arrived for `silence`.
absl::StatusOr<std::vector<TcpSocket>> SilentConnections(const TcpServers& servers,
                                                         absl::Duration silence) {
  ASSIGN_OR_RETURN(std::vector<TcpSocket> sockets, ConnectionsTo(servers));
  std::erase_if(sockets, [&](const TcpSocket& socket) { return socket.since_received < silence; });
  return sockets;
}

}  // namespace

TcpServers PeerWatch::ServersOf(const HeldPlan& plan) const {
  TcpServers servers;
  const auto add = [&](const std::string& ip, uint32_t port) {
    if (const std::optional<IpAddress> address = IpAddress::TryParse(ip))
      servers.emplace(*address, port);
  };
  for (const v1::Fleet::Node& node : plan.fleet.nodes()) add(node.ip(), node.port());
  if (settings_.uses_nginx() && settings_.uses_varnish())
    add(settings_.http_entry.host, settings_.http_entry.port);
  return servers;
}

TcpServers PeerWatch::FindHung(const TcpServers& awaited) const {
  std::vector<ReachCheck> checks;
  for (const auto& server : awaited) {
    checks.push_back({.method = ReachCheck::Method::kPeer,
                      .servers = {server},
                      .from = IpAddress::TryParse(settings_.bind_address)});
  }
  const std::vector<std::optional<ReachOutcome>> outcomes =
      CheckReach(checks, 0, settings_.tier_connect_timeout, "");
  TcpServers hung;
  for (size_t i = 0; i < checks.size(); ++i) {
    // An nginx that refuses connections may be finishing its requests before it stops.
    if (!outcomes[i] || !outcomes[i]->timed_out) continue;
    const auto& [address, port] = checks[i].servers.front();
    hung.emplace(address, port);
    Log(Level::kWarning, "peer.hung", {{"peer", Endpoint{address.ToString(), port}.ToString()}});
  }
  return hung;
}

absl::Status PeerWatch::FreeStalledRequests(const HeldPlan& plan) {
  if (calls_left_ > 0) {
    --calls_left_;
  } else {
    ASSIGN_OR_RETURN(const std::vector<TcpSocket> silent,
                     SilentConnections(ServersOf(plan), kPatience));
    TcpServers awaited;
    for (const TcpSocket& socket : silent) {
      if (socket.unanswered() >= kPatience)
        awaited.emplace(socket.remote_address, socket.remote_port);
    }
    hung_ = awaited.empty() ? TcpServers() : FindHung(awaited);
    calls_left_ = hung_.empty() ? 0 : 2;
  }
  // A connection on which data still arrives is spared.
  ASSIGN_OR_RETURN(const std::vector<TcpSocket> stalled,
                   SilentConnections(hung_, kPatienceWithHung));
  for (const TcpSocket& socket : stalled) RETURN_IF_ERROR(socket.Abort());
  return absl::OkStatus();
}

}  // namespace uptier::edge
