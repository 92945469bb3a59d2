#include "base/net/http_get.h"

#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"

namespace uptier {
namespace {

class HttpGetTest : public testing::Test {
 protected:
  GetReply Get(std::vector<std::string> replies) {
    server.Send(std::move(replies));
    return HttpGet({.url = server.Url(), .max_bytes = 6, .stop = &stop});
  }

  ScriptedServer server;
  absl::Notification stop;
};

TEST_F(HttpGetTest, FollowsARedirectAndKeepsOnlyTheLastHeaders) {
  const GetReply reply =
      Get({Reply(302, "", "Location: /next\r\n"), Reply(200, "abcdef", "ETag:  x \r\n")});
  ASSERT_OK(reply.transfer);
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.body, "abcdef");
  EXPECT_EQ(reply.Header("etag"), "x");
  EXPECT_EQ(reply.Header("location"), "");
}

TEST_F(HttpGetTest, ACutTransferKeepsWhatArrivedAndMayBeTriedAgain) {
  const GetReply reply = Get({Reply(200, "abcdef", "", 4)});
  EXPECT_TRUE(absl::IsUnavailable(reply.transfer));
  EXPECT_EQ(reply.body, "abcd");
}

TEST_F(HttpGetTest, TooLargeABodyAndARedirectLoopAreNotWorthAnotherTry) {
  EXPECT_TRUE(absl::IsInvalidArgument(Get({Reply(200, "abcdefg")}).transfer));
  EXPECT_TRUE(absl::IsInvalidArgument(Get({Reply(302, "", "Location: /\r\n")}).transfer));
}

TEST_F(HttpGetTest, StopsWhenNotified) {
  stop.Notify();
  EXPECT_TRUE(absl::IsCancelled(Get({Reply(200, "abc")}).transfer));
}

}  // namespace
}  // namespace uptier
