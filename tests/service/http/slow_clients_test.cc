#include "service/http/slow_clients.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(SlowClients, DisconnectsOnlyAClientWhoseRequestIsOverdue) {
  std::array<int, 2> served{};
  std::array<int, 2> slow{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, served.data()), 0);
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, slow.data()), 0);
  const auto hangs_up = [](int socket, int timeout_ms) {
    pollfd watched = {.fd = socket, .events = POLLIN};
    return poll(&watched, 1, timeout_ms) == 1;
  };
  {
    SlowClients clients(absl::ZeroDuration(), /*max_connections=*/100);
    clients.RequestCame(served[0]);
    clients.AwaitRequest(slow[0]);
    EXPECT_TRUE(hangs_up(slow[1], 60'000));
  }
  EXPECT_FALSE(hangs_up(served[1], 0));
  for (const int socket : {served[0], served[1], slow[0], slow[1]}) close(socket);
}

}  // namespace
}  // namespace uptier
