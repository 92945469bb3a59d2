#include "service/rpc/acceptor.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#include <atomic>

#include "base/net/listener.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

class AcceptorTest : public testing::Test {
 protected:
  ~AcceptorTest() override {
    for (const int fd : open) close(fd);
  }

  // Connects, and authenticates as `party` if that is set. Returns the socket.
  int Connect(const std::optional<std::string>& party) {
    const int fd = open.emplace_back(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address = {AF_INET, htons(listener.endpoint.port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(connect(fd, reinterpret_cast<const sockaddr*>(&address), size), 0);
    if (char greeting = 0; read(fd, &greeting, 1) == 1) open.push_back(adopted);
    getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size);
    if (party) acceptor.Claim({Ip("127.0.0.1"), ntohs(address.sin_port)}, *party);
    return fd;
  }

  static bool IsOpen(int fd) {
    char byte = 0;
    return recv(fd, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN;
  }

  const Listener listener = OpenListener("test", {"127.0.0.1", 0}).value();
  std::vector<int> open;
  std::atomic<int> adopted = -1;
  Acceptor acceptor{listener.fd, /*limit=*/4, [this](int fd) {
                      adopted = fd;
                      send(fd, "!", 1, MSG_NOSIGNAL);
                    }};
};

TEST_F(AcceptorTest, ClosesConnectionsOverTheLimitUntilAnEarlierOneEnds) {
  for (const char* party : {"", "", "a", "b"}) Connect(party);
  const int last_adopted = open.back();
  EXPECT_FALSE(IsOpen(Connect(std::nullopt)));
  std::erase(open, last_adopted);
  close(last_adopted);
  EXPECT_TRUE(IsOpen(Connect(std::nullopt)));
}

TEST_F(AcceptorTest, MakesRoomAtTheCostOfAGreedyPartyAndThenOfWhoeverHasNoToken) {
  const std::vector<int> first = {Connect("a"), Connect(std::nullopt), Connect("greedy"),
                                  Connect("greedy")};
  EXPECT_TRUE(IsOpen(Connect("b")));
  EXPECT_THAT(
      first, testing::Each(testing::Truly([&](int fd) { return IsOpen(fd) == (fd != first[2]); })));
  EXPECT_TRUE(IsOpen(Connect("c")));
  EXPECT_FALSE(IsOpen(first[1]));
  EXPECT_TRUE(IsOpen(first[0]));
}

}  // namespace
}  // namespace uptier
