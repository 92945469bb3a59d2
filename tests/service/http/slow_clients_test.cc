#include "service/http/slow_clients.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class SlowClientsTest : public testing::Test {
 protected:
  SlowClientsTest() {
    for (std::array<int, 2>& ends : sockets) socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  }
  ~SlowClientsTest() override {
    for (const auto& [server, client] : sockets) {
      close(server);
      close(client);
    }
  }

  bool HangsUp(size_t client, int timeout_ms = 0) {
    pollfd watched = {.fd = sockets[client][1], .events = POLLIN};
    return poll(&watched, 1, timeout_ms) == 1;
  }

  std::array<std::array<int, 2>, 4> sockets{};
};

TEST_F(SlowClientsTest, DisconnectsOnlyAClientWhoseRequestIsOverdue) {
  {
    SlowClients clients(absl::ZeroDuration(), /*max_connections=*/100);
    clients.Add(sockets[0][0]);
    clients.Enter(SlowClients::Phase::kHandling, sockets[0][0]);
    clients.Add(sockets[1][0]);
    EXPECT_TRUE(HangsUp(1, 60'000));
  }
  EXPECT_FALSE(HangsUp(0));
}

TEST_F(SlowClientsTest, ANewClientTakesThePlaceOfTheOneThatHasBeenIdleLongest) {
  SlowClients clients(absl::Hours(1), /*max_connections=*/3);
  clients.Add(sockets[0][0]);
  clients.Enter(SlowClients::Phase::kHandling, sockets[0][0]);
  for (const size_t client : {1, 2, 3}) clients.Add(sockets[client][0]);
  for (size_t client = 0; client < sockets.size(); ++client)
    EXPECT_EQ(HangsUp(client), client == 1);
}

}  // namespace
}  // namespace uptier
