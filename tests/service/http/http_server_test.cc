#include "service/http/http_server.h"

#include "base/net/tcp.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class HttpServerTest : public testing::Test {
 protected:
  static HttpResponse Echo(const HttpRequest& request) {
    if (request.body_too_large) return {413};
    return {200, absl::StrCat(request.method, "|", request.path, "|", request.Parameter("q"), "|",
                              request.authorization, "|", request.peer, "|", request.body)};
  }

  static std::optional<HttpResponse> Screen(const HttpRequest& request) {
    EXPECT_EQ(request.body, "");
    return request.authorization == "bad" ? std::optional(HttpResponse{401}) : std::nullopt;
  }

  // Sends a PUT to `url`. `rest` is the last headers and the body.
  std::string Put(string_view url, string_view rest) {
    return TcpConnection::Open(Ip("127.0.0.1"), server->endpoint().port, absl::Seconds(30))
        .value()
        .Exchange(absl::StrCat("PUT ", url, " HTTP/1.1\r\nHost: a\r\nConnection: close\r\n", rest));
  }

  const std::unique_ptr<HttpServer> server =
      HttpServer::Start({.listen = {"127.0.0.1", 0}, .max_body_bytes = 4}, Echo, Screen).value();
};

TEST_F(HttpServerTest, TheHandlerGetsADecodedRequest) {
  EXPECT_THAT(Put("/a%ff?q=b%20c", "Authorization: t\r\nContent-Length: 4\r\n\r\nbody"),
              AllOf(StartsWith("HTTP/1.1 200"), HasSubstr("X-Content-Type-Options: nosniff"),
                    EndsWith("PUT|/a\xff|b c|t|127.0.0.1|body")));
}

TEST_F(HttpServerTest, ABodyOverTheLimitIsFlaggedHoweverItIsSent) {
  for (const char* rest : {"Content-Length: 5\r\n\r\n12345",
                           "Transfer-Encoding: chunked\r\n\r\n3\r\n123\r\n2\r\n45\r\n0\r\n\r\n",
                           "Content-Length: 1000000\r\n\r\n"}) {
    EXPECT_THAT(Put("/", rest), StartsWith("HTTP/1.1 413")) << rest;
  }
}

TEST_F(HttpServerTest, APortInUseIsAnError) {
  EXPECT_ERROR(HttpServer::Start({.listen = server->endpoint()}, Echo), "cannot listen");
}

TEST_F(HttpServerTest, ARequestThatTheScreenRefusesReachesNoHandler) {
  EXPECT_THAT(Put("/", "Authorization: bad\r\nContent-Length: 4\r\n\r\nbody"),
              StartsWith("HTTP/1.1 401"));
}

}  // namespace
}  // namespace uptier
