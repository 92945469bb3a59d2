#include "base/net/tcp.h"

#include <pthread.h>

#include <csignal>
#include <thread>

#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(TcpConnection, TimesTheHandshakeAndReadsUntilTheOtherEndCloses) {
  ScriptedServer server;
  server.Follow([](const std::string& request) { return "heard " + request; });
  const TcpConnection connection =
      TcpConnection::Open(Loopback(), PortOf(server), absl::Minutes(1)).value();
  EXPECT_GT(connection.HandshakeRoundTrip().value(), absl::ZeroDuration());
  EXPECT_EQ(connection.Exchange("hello\r\n\r\n"), "heard hello\r\n\r\n");
}

TEST(TcpConnection, AnInterruptedWaitGoesOn) {
  const auto previous = std::signal(SIGUSR1, [](int) {});
  ScriptedServer server;
  server.Follow([reader = pthread_self()](const std::string&) {
    // Many signals are sent, since the reader may not be waiting yet.
    for (int i = 0; i < 1000; ++i) {
      pthread_kill(reader, SIGUSR1);
      std::this_thread::yield();
    }
    return "heard";
  });
  const TcpConnection connection =
      TcpConnection::Open(Loopback(), PortOf(server), absl::Minutes(1)).value();
  EXPECT_EQ(connection.Exchange("hello\r\n\r\n"), "heard");
  std::signal(SIGUSR1, previous);
}

TEST(TcpConnection, ARefusalIsTheOtherEndsFault) {
  const BoundPort closed;
  const absl::Status status =
      TcpConnection::Open(Loopback(), closed.port(), absl::Minutes(1)).status();
  EXPECT_TRUE(absl::IsUnavailable(status));
  EXPECT_ERROR(status, closed.endpoint().ToString());
}

TEST(TcpConnection, AnAddressThatThisMachineLacksIsItsOwnFault) {
  const ScriptedServer server;
  const auto open = [&](const char* from) {
    return TcpConnection::Open(Loopback(), PortOf(server), absl::Minutes(1), Ip(from)).status();
  };
  ASSERT_OK(open("127.0.0.2"));
  ASSERT_OK(open("2001:db8::1"));
  EXPECT_TRUE(absl::IsResourceExhausted(open("192.0.2.1")));
}

}  // namespace
}  // namespace uptier
