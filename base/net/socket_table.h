// The kernel's table of TCP connections, which holds those of every process in the network
// namespace. See sock_diag(7).

#pragma once

#include <linux/inet_diag.h>

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "base/ip.h"

namespace uptier {

struct TcpSocket {
  IpAddress remote_address;
  uint16_t remote_port = 0;
  absl::Duration since_sent;      // Since data was last sent.
  absl::Duration since_received;  // Since data was last received, or the connection was made.
  inet_diag_req_v2 id{};

  // Returns how long the other end has left the last data without a reply, or zero. The kernel
  // times in ticks, so a reply within the same tick looks like none.
  absl::Duration unanswered() const {
    return since_sent <= since_received ? since_sent : absl::ZeroDuration();
  }

  // Resets the connection, so that its process gets an error at once. Needs CAP_NET_ADMIN.
  absl::Status Abort() const;
};

// Each server is an address and a port.
using TcpServers = std::set<std::pair<IpAddress, uint16_t>>;

// Returns the established connections to any of `servers`. The kernel walks the whole machine's
// table for each family and port among them, which takes milliseconds. An IPv6 socket that is
// connected to an IPv4 address is not found.
absl::StatusOr<std::vector<TcpSocket>> ConnectionsTo(const TcpServers& servers);

}  // namespace uptier
