#include "base/net/socket_address.h"

#include <netinet/in.h>

#include <bit>
#include <cstring>

namespace uptier {

SocketAddress::SocketAddress(IpAddress address, uint16_t port) {
  if (address.is_v4()) {
    const sockaddr_in v4 = {AF_INET, htons(port), {htonl(static_cast<uint32_t>(address.bits()))}};
    std::memcpy(&storage, &v4, size = sizeof v4);
    return;
  }
  sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
  v6.sin6_addr = std::bit_cast<in6_addr>(address.ToBytes());
  std::memcpy(&storage, &v6, size = sizeof v6);
}

IpAddress IpAddressOf(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    return IpAddress::V4(ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr));
  }
  return IpAddress::FromBytes(
      std::bit_cast<IpAddress::Bytes>(reinterpret_cast<const sockaddr_in6&>(address).sin6_addr));
}

}  // namespace uptier
