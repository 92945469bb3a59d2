#include "service/rpc/acceptor.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#include <atomic>

#include "base/net/listener.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Acceptor, ClosesConnectionsOverTheLimitUntilAnEarlierOneEnds) {
  const Listener listener = OpenListener("test", {"127.0.0.1", 0}).value();
  std::atomic<int> adopted = -1;
  const Acceptor acceptor(listener.fd, /*limit=*/1, [&](int fd) {
    adopted = fd;
    send(fd, "!", 1, MSG_NOSIGNAL);
  });
  const auto is_served = [&] {
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address = {AF_INET, htons(listener.endpoint.port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    char greeting = 0;
    const bool served = read(fd, &greeting, 1) == 1;
    close(fd);
    return served;
  };
  EXPECT_TRUE(is_served());
  EXPECT_FALSE(is_served());
  close(adopted);
  EXPECT_TRUE(is_served());
  close(adopted);
}

}  // namespace
}  // namespace uptier
