#include "edge/agent/peer_watch.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/net/socket_table.h"
#include "base/os/log.h"
#include "probes/prober/reach.h"

namespace uptier::edge {
namespace {

// Returns the connections to `servers` on which nothing has arrived for `silence`.
absl::StatusOr<std::vector<TcpSocket>> SilentConnections(const PeerWatch::Servers& servers,
                                                         absl::Duration silence) {
  std::set<uint16_t> ports;
  for (const auto& [address, port] : servers) ports.insert(port);
  std::vector<TcpSocket> silent;
  for (const uint16_t port : ports) {
    ASSIGN_OR_RETURN(const std::vector<TcpSocket> sockets, ConnectionsTo(port));
    std::ranges::copy_if(sockets, std::back_inserter(silent), [&](const TcpSocket& socket) {
      return servers.contains({socket.remote_address, socket.remote_port}) &&
             socket.since_received >= silence;
    });
  }
  return silent;
}

}  // namespace

PeerWatch::Servers PeerWatch::ServersOf(const HeldPlan& plan) const {
  Servers servers;
  const auto add = [&](const std::string& ip, uint32_t port) {
    if (const std::optional<IpAddress> address = IpAddress::TryParse(ip))
      servers.emplace(*address, port);
  };
  for (const v1::Fleet::Node& node : plan.fleet.nodes()) add(node.ip(), node.port());
  if (settings_.uses_nginx() && settings_.uses_varnish())
    add(settings_.http_entry.host, settings_.http_entry.port);
  return servers;
}

absl::Status PeerWatch::FreeStalledRequests(const Servers& servers) const {
  ASSIGN_OR_RETURN(const std::vector<TcpSocket> silent, SilentConnections(servers, patience_));
  Servers awaited;
  for (const TcpSocket& socket : silent) {
    if (socket.unanswered() >= patience_)
      awaited.emplace(socket.remote_address, socket.remote_port);
  }
  if (awaited.empty()) return absl::OkStatus();

  std::vector<ReachCheck> checks;
  for (const auto& server : awaited) {
    checks.push_back({.method = ReachCheck::Method::kPeer,
                      .servers = {server},
                      .from = IpAddress::TryParse(settings_.bind_address)});
  }
  const std::vector<std::optional<ReachOutcome>> outcomes =
      CheckReach(checks, 0, settings_.tier_connect_timeout, "");
  Servers hung;
  for (size_t i = 0; i < checks.size(); ++i) {
    // An nginx that refuses connections may be finishing its requests before it stops.
    if (!outcomes[i] || !outcomes[i]->timed_out) continue;
    const auto& [address, port] = checks[i].servers.front();
    hung.emplace(address, port);
    Log(Level::kWarning, "peer.hung", {{"peer", Endpoint{address.ToString(), port}.ToString()}});
  }

  // A connection on which data still arrives is spared.
  ASSIGN_OR_RETURN(const std::vector<TcpSocket> stalled, SilentConnections(hung, patience_));
  for (const TcpSocket& socket : stalled) RETURN_IF_ERROR(socket.Abort());
  return absl::OkStatus();
}

}  // namespace uptier::edge
