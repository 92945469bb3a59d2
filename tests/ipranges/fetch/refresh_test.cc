#include "ipranges/fetch/refresh.h"
#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"
#include "tests/support/simulated_clock.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

using testing::HasSubstr;
using testing::Not;

// `small` /24s, and one /`big_length`.
std::string AwsFile(int version, int small = 19, int big_length = 12) {
  std::string json = absl::StrCat(R"({"syncToken": ")", version, R"(", "prefixes": [)");
  for (int i = 0; i < small; ++i) {
    absl::StrAppend(&json, R"({"region": "us-east-1", "ip_prefix": "198.18.)", i, R"(.0/24"},)");
  }
  return absl::StrCat(json, R"({"region": "us-east-1", "ip_prefix": "10.0.0.0/)", big_length,
                      R"("}]})");
}

class RefreshTest : public testing::Test {
 protected:
  absl::StatusOr<bool> Refresh(const std::string& reply, bool force = false) {
    server.Send({reply});
    return RefreshFeed(source, folder, force, context);
  }

  std::string Copy() const { return ReadFile(folder.FileOf(source)).value(); }

  ScriptedServer server;
  FeedSource source = {"aws", {server.Url()}};
  TestFolder scratch;
  FeedFolder folder{scratch.path()};
  SimulatedClock clock;
  absl::Notification stop;
  FetchContext context = {clock, stop, std::mt19937_64(1)};
};

TEST_F(RefreshTest, KeepsTheLastGoodCopy) {
  ASSERT_OK(Refresh(Reply(200, AwsFile(5))));
  EXPECT_ERROR(Refresh(Reply(200, "<html><title>Oops</title>")), "error page");
  EXPECT_ERROR(Refresh(Reply(200, AwsFile(6).substr(0, 200))), "truncated");
  EXPECT_ERROR(Refresh(Reply(200, AwsFile(4))), "older");
  EXPECT_ERROR(Refresh(Reply(200, AwsFile(6, 13))), "lost 30% of its prefixes");
  EXPECT_ERROR(Refresh(Reply(200, AwsFile(6, 19, 13))), "of its IPv4 addresses");
  EXPECT_EQ(Copy(), AwsFile(5));
  EXPECT_THAT(folder.ReadState(source).last_error, HasSubstr("--force"));

  EXPECT_TRUE(Refresh(Reply(200, AwsFile(6, 14))).value());
  EXPECT_EQ(folder.ReadState(source).last_error, "");
}

TEST_F(RefreshTest, ForceWaivesTheGuardsButNotParsing) {
  ASSERT_OK(Refresh(Reply(200, AwsFile(5))));
  EXPECT_ERROR(Refresh(Reply(200, "<html>"), true), "HTML");
  EXPECT_TRUE(Refresh(Reply(200, AwsFile(1, 1)), true).value());
}

TEST_F(RefreshTest, DetectsChangeByContent) {
  ASSERT_OK(Refresh(Reply(200, AwsFile(5))));
  EXPECT_FALSE(Refresh(Reply(200, AwsFile(5))).value());
  EXPECT_TRUE(Refresh(Reply(200, AwsFile(5, 20))).value());
}

TEST_F(RefreshTest, TakesAnOlderVersionThatIsServedForADay) {
  ASSERT_OK(Refresh(Reply(200, AwsFile(5))));
  for (int hours = 0; hours < 24; hours += 4) {
    EXPECT_ERROR(Refresh(Reply(200, AwsFile(4))), "older");
    clock.Advance(absl::Hours(4));
  }
  ASSERT_OK(Refresh(Reply(200, AwsFile(4))));
  EXPECT_EQ(Copy(), AwsFile(4));
}

TEST_F(RefreshTest, AStaleMirrorNeverOutwaitsTheVendor) {
  ASSERT_OK(Refresh(Reply(200, AwsFile(5))));
  const ScriptedServer broken;
  source.urls = {broken.Url(), server.Url()};
  for (int day = 0; day < 3; ++day, clock.Advance(absl::Hours(24))) {
    EXPECT_ERROR(Refresh(Reply(200, AwsFile(4))), "older");
  }
}

TEST_F(RefreshTest, AStaleMirrorDoesNotHideARefusal) {
  ASSERT_OK(Refresh(Reply(200, AwsFile(5))));
  ScriptedServer stale;
  stale.Send({Reply(200, AwsFile(5))});
  source.urls.push_back(stale.Url());
  EXPECT_ERROR(Refresh(Reply(200, AwsFile(6, 1))), "--force");
}

TEST_F(RefreshTest, TriesTheNextMirrorAndSaysWhatWouldHelp) {
  const ScriptedServer broken;
  source.urls = {broken.Url(), server.Url()};
  EXPECT_ERROR(Refresh(Reply(403)), "another mirror");
  EXPECT_TRUE(Refresh(Reply(200, AwsFile(5))).value());
}

TEST_F(RefreshTest, AsksConditionallyOnlyWhileTheCopyIsIntact) {
  ASSERT_OK(Refresh(Reply(200, AwsFile(5), "ETag: \"a\"\r\n")));
  EXPECT_FALSE(Refresh(Reply(304)).value());
  ASSERT_OK(WriteFile(folder.FileOf(source), "{", Access::kOwner));
  EXPECT_TRUE(Refresh(Reply(200, AwsFile(5))).value());
  EXPECT_THAT(server.requests().back(), Not(HasSubstr("If-None-Match")));
}

TEST_F(RefreshTest, FollowsAzuresDownloadPage) {
  source.vendor = "azure";
  const std::string file =
      R"({"values": [{"properties": {"region": "uksouth",
                                     "addressPrefixes": ["198.18.0.0/24"]}}]})";
  server.Send({Reply(200,
                     R"(<p>ServiceTags_Public_20260112.json
                             <a href="/d/ServiceTags_Public_20260105.json">
                             <script>{"url":"\/d\/ServiceTags_Public_20260112.json"})"),
               Reply(200, file)});
  ASSERT_OK(RefreshFeed(source, folder, false, context));
  EXPECT_THAT(server.requests()[1], HasSubstr("GET /d/ServiceTags_Public_20260112.json "));
  EXPECT_EQ(Copy(), file);
  EXPECT_ERROR(Refresh(Reply(200, "<html>Please sign in")), "no usable link");
}

}  // namespace
}  // namespace uptier
