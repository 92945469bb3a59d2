#include "probes/prober/reach.h"

#include <initializer_list>
#include <optional>
#include <string>

#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"

namespace uptier {
namespace {

class ReachTest : public testing::Test {
 protected:
  using enum ReachCheck::Method;

  static std::string Check(ReachCheck::Method method, std::initializer_list<uint16_t> ports,
                           uint64_t turn = 0) {
    ReachCheck check = {.method = method, .request = {.host_header = "shop.example", .path = "/"}};
    for (const uint16_t port : ports) check.servers.emplace_back(Loopback(), port);
    const std::optional<ReachOutcome> outcome =
        CheckReach({&check, 1}, turn, absl::Minutes(1), "").at(0);
    if (!outcome) return "untried";
    return outcome->up ? "up" : outcome->maintenance ? "maintenance" : "down";
  }

  ScriptedServer server;
  const uint16_t port = PortOf(server);
  const BoundPort closed;
};

TEST_F(ReachTest, ACheckIsUpIfAnyOfItsServersIs) {
  for (const ReachCheck::Method method : {kConnect, kPeer, kRequest}) {
    EXPECT_EQ(Check(method, {closed.port(), port}), "up");
    EXPECT_EQ(Check(method, {closed.port()}), "down");
    EXPECT_EQ(Check(method, {}), "untried");
  }
}

TEST_F(ReachTest, ARequestNeedsAStatusBelow500AndAPeerMayEvenHangUp) {
  for (const auto& [reply, outcome] : {std::pair(Reply(499), "up"),
                                       {Reply(500), "down"},
                                       {Reply(503), "maintenance"},
                                       {"", "down"}}) {
    server.Send({reply});
    EXPECT_EQ(Check(kRequest, {port}), outcome) << reply;
    EXPECT_EQ(Check(kPeer, {port}), "up") << reply;
  }
}

TEST_F(ReachTest, TheBestAnswerOfAllServersCounts) {
  server.Send({Reply(503)});
  for (const int turn : {0, 1})
    EXPECT_EQ(Check(kRequest, {port, closed.port()}, turn), "maintenance");
}

TEST_F(ReachTest, OnlyTheServerWhoseTurnItIsIsAskedWhileItIsUp) {
  const ScriptedServer other;
  for (const int turn : {0, 1, 2}) EXPECT_EQ(Check(kRequest, {port, PortOf(other)}, turn), "up");
  EXPECT_EQ(server.requests().size(), 2);
  EXPECT_EQ(other.requests().size(), 1);
}

}  // namespace
}  // namespace uptier
