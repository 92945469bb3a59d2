// Converts between IpAddress and the system's socket addresses.

#pragma once

#include <sys/socket.h>

#include <cstdint>

#include "base/ip.h"

namespace uptier {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = 0;

  SocketAddress(IpAddress address, uint16_t port);

  int family() const { return storage.ss_family; }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
};

// Returns the IP address in `address`, whose family must be AF_INET or AF_INET6.
IpAddress IpAddressOf(const sockaddr& address);

}  // namespace uptier
