#include "base/net/pinned_request.h"

#include <cerrno>

#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(PinnedRequest, GoesToItsDestinationAndFollowsNoRedirect) {
  ScriptedServer server;
  server.Send({Reply(302, "", "Location: /next\r\n")});
  const BoundPort closed;
  const std::string named = closed.endpoint().ToString();
  PinnedRequest request("http://" + named, {"127.0.0.1", PortOf(server)}, absl::Minutes(1), "");
  request.AddHeader("Extra: 1");
  curl_easy_perform(request.handle());
  EXPECT_EQ(request.status(), 302);
  ASSERT_EQ(server.requests().size(), 1);
  EXPECT_THAT(server.requests()[0], testing::HasSubstr("Host: " + named));
  EXPECT_THAT(server.requests()[0], testing::HasSubstr("Extra: 1"));
}

TEST(PinnedRequest, GivesTheSystemsErrorForARefusal) {
  const BoundPort closed;
  const PinnedRequest request("http://" + closed.endpoint().ToString(), closed.endpoint(),
                              absl::Minutes(1), "");
  curl_easy_perform(request.handle());
  EXPECT_EQ(request.status(), 0);
  EXPECT_EQ(request.system_error(), ECONNREFUSED);
}

}  // namespace
}  // namespace uptier
