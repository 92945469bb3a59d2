#include "probes/prober/prober.h"

#include <string>
#include <vector>

#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"

namespace uptier {
namespace {

TEST(TimeConnect, TriesEachPortAndCountsALossOnlyIfAllRefuse) {
  const ScriptedServer server;
  const BoundPort closed;
  EXPECT_GT(TimeConnect(Loopback(), std::vector{closed.port(), PortOf(server)}).value(), 0);
  EXPECT_EQ(TimeConnect(Loopback(), std::vector{closed.port()}).value(), 0);
}

TEST(TimedRequest, RefusesAMalformedNameOrPath) {
  ASSERT_OK((TimedRequest{443, "a.example", "b.example", "/health"}.Check()));
  EXPECT_FALSE((TimedRequest{80, "a.example\r\n", "", "/"}.Check().ok()));
  EXPECT_FALSE((TimedRequest{443, "a.example", "b example", "/"}.Check().ok()));
  EXPECT_FALSE((TimedRequest{80, "a.example", "", "/a b"}.Check().ok()));
}

TEST(TimeFirstByte, AsksForANewUrlEachTimeAndFollowsNoRedirect) {
  ScriptedServer server;
  server.Send({Reply(302, "", "Location: /next\r\n")});
  const TimedRequest request = {PortOf(server), "shop.example", "", "/health"};
  for (int i = 0; i < 2; ++i) EXPECT_GT(TimeFirstByte(Loopback(), request, "").value().ttfb_ms, 0);
  const std::vector<std::string> sent = server.requests();
  ASSERT_EQ(sent.size(), 2);
  EXPECT_NE(sent[0], sent[1]);
  for (const char* part : {"GET /health?uptier-probe=", "Host: shop.example\r", "no-cache"})
    EXPECT_THAT(sent[0], testing::HasSubstr(part));
}

TEST(TimeFirstByte, AnErrorStatusOrNoReplyIsNoTiming) {
  ScriptedServer server;
  for (const std::string& reply : {Reply(400), std::string()}) {
    server.Send({reply});
    EXPECT_TRUE(absl::IsUnavailable(
        TimeFirstByte(Loopback(), {PortOf(server), "shop.example", "", "/"}, "").status()))
        << reply;
  }
}

}  // namespace
}  // namespace uptier
