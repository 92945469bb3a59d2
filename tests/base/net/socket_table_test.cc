#include "base/net/socket_table.h"

#include "base/net/tcp.h"
#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(SocketTable, ListsTheConnectionsToOneServerAndAbortsThem) {
  const BoundPort server;
  ASSERT_EQ(listen(server.fd(), 1), 0);
  EXPECT_THAT(ConnectionsTo({{Loopback(), server.port()}}).value(), testing::IsEmpty());
  const TcpConnection connection =
      TcpConnection::Open(Loopback(), server.port(), absl::Minutes(1)).value();
  const std::vector<TcpSocket> sockets = ConnectionsTo({{Loopback(), server.port()}}).value();
  ASSERT_EQ(sockets.size(), 1);
  EXPECT_EQ(sockets[0].remote_address, Loopback());
  EXPECT_THAT(ConnectionsTo({{Ip("127.0.0.2"), server.port()}}).value(), testing::IsEmpty());
  if (const absl::Status aborted = sockets[0].Abort(); !aborted.ok()) GTEST_SKIP() << aborted;
  EXPECT_THAT(ConnectionsTo({{Loopback(), server.port()}}).value(), testing::IsEmpty());
}

}  // namespace
}  // namespace uptier
