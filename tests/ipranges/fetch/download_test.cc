#include "ipranges/fetch/download.h"
#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"
#include "tests/support/simulated_clock.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::Not;

constexpr char kTag[] = "ETag: \"a\"\r\n";

class DownloadTest : public testing::Test {
 protected:
  absl::StatusOr<Downloaded> Get(std::vector<std::string> replies, const Validators& known = {}) {
    server.Send(std::move(replies));
    return Download(server.Url(), known, context);
  }

  ScriptedServer server;
  SimulatedClock clock;
  absl::Notification stop;
  FetchContext context = {clock, stop, std::mt19937_64(1)};
};

auto JitteredFrom(double seconds) { return AllOf(Ge(0.75 * seconds), Le(seconds)); }

TEST_F(DownloadTest, BacksOffThenGivesUp) {
  EXPECT_ERROR(Get({Reply(503)}), "HTTP 503, after 6 tries");
  EXPECT_THAT(clock.slept_seconds, ElementsAre(JitteredFrom(0.5), JitteredFrom(1), JitteredFrom(2),
                                               JitteredFrom(4), JitteredFrom(8)));
}

TEST_F(DownloadTest, DoesNotRetryWhatCannotPass) {
  EXPECT_ERROR(Get({Reply(404)}), "HTTP 404");
  EXPECT_ERROR(Get({Reply(302, "", "Location: file:///dev/null\r\n")}), "file");
  EXPECT_EQ(server.requests().size(), 2);
}

TEST_F(DownloadTest, HonoursRetryAfterInBothForms) {
  ASSERT_OK(
      Get({Reply(429, "", "Retry-After: 30\r\n"),
           Reply(503, "", "Retry-After: Thu, 01 Jan 2026 00:01:20 GMT\r\n"), Reply(200, "x")}));
  EXPECT_THAT(clock.slept_seconds, ElementsAre(30, 50));
  EXPECT_ERROR(Get({Reply(429, "", "Retry-After: 7200\r\n")}), "left alone for 2 h");
}

TEST_F(DownloadTest, AsksConditionally) {
  EXPECT_TRUE(Get({Reply(304)}, {"\"a\"", "yesterday"})->not_modified);
  EXPECT_THAT(server.requests()[0],
              AllOf(HasSubstr("If-None-Match: \"a\""), HasSubstr("If-Modified-Since: yesterday")));
}

TEST_F(DownloadTest, ResumesWhereItWasCut) {
  EXPECT_EQ(Get({Reply(200, "abcdef", kTag, 4), Reply(206, "ef", "Content-Range: bytes 4-5/6\r\n")})
                ->body,
            "abcdef");
  EXPECT_THAT(server.requests()[1],
              AllOf(HasSubstr("Range: bytes=4-"), HasSubstr("If-Range: \"a\"")));
}

TEST_F(DownloadTest, CopesWithAServerThatIgnoresRange) {
  EXPECT_EQ(Get({Reply(200, "abcdef", kTag, 4), Reply(200, "abcdef", kTag)})->body, "abcdef");
  EXPECT_ERROR(Get({Reply(200, "abcdef", kTag, 4)}), "after 6 tries");
}

TEST_F(DownloadTest, NeverSplicesTwoVersions) {
  for (const std::string& rest : {Reply(206, "EF", "Content-Range: bytes 4-5/6\r\nETag: \"b\"\r\n"),
                                  Reply(206, "EFG", "Content-Range: bytes 4-6/7\r\n"),
                                  Reply(206, "F", "Content-Range: bytes 5-5/6\r\n"), Reply(416)}) {
    EXPECT_EQ(Get({Reply(200, "abcdef", kTag, 4), rest, Reply(200, "ABCDEF")})->body, "ABCDEF")
        << rest;
  }
}

TEST_F(DownloadTest, DoesNotResumeWithoutAStrongValidator) {
  ASSERT_OK(Get({Reply(200, "abcdef", "ETag: W/\"a\"\r\n", 4), Reply(200, "abcdef")}));
  EXPECT_THAT(server.requests()[1], Not(HasSubstr("Range")));
}

}  // namespace
}  // namespace uptier
