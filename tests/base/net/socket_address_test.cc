#include "base/net/socket_address.h"

#include <netinet/in.h>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(SocketAddress, KeepsFamilyAddressAndPort) {
  const SocketAddress v4(Ip("192.0.2.1"), 443);
  EXPECT_EQ(v4.family(), AF_INET);
  EXPECT_EQ(v4.size, sizeof(sockaddr_in));
  EXPECT_EQ(ntohs(reinterpret_cast<const sockaddr_in*>(v4.get())->sin_port), 443);
  EXPECT_EQ(IpAddressOf(*v4.get()), Ip("192.0.2.1"));

  const SocketAddress v6(Ip("2001:db8::1"), 443);
  EXPECT_EQ(v6.family(), AF_INET6);
  EXPECT_EQ(v6.size, sizeof(sockaddr_in6));
  EXPECT_EQ(ntohs(reinterpret_cast<const sockaddr_in6*>(v6.get())->sin6_port), 443);
  EXPECT_EQ(IpAddressOf(*v6.get()), Ip("2001:db8::1"));
}

}  // namespace
}  // namespace uptier
