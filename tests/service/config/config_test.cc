#include "service/config/config.h"

#include "service/config/config_file.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TEST(Config, FetchesTheCloudsOnlyIfNothingElseGivesRanges) {
  EXPECT_EQ(Config().ActiveFeeds().size(), 4);
  EXPECT_THAT(Config{.files = {.ranges = {"a"}}}.ActiveFeeds(), testing::IsEmpty());
}

TEST(Config, RefusesSettingsThatAreOutOfRangeOrConflict) {
  const auto validate = [](string_view text) {
    return ParseConfig("f", absl::StrCat("state = 's'\nfiles.pops = 'p'\n", text))
        .value()
        .Validate();
  };
  ASSERT_OK(validate(""));
  ASSERT_OK(validate("listen.http = '192.0.2.1:80'\nlisten.behind_tls_proxy = true"));
  const std::pair<const char*, const char*> cases[] = {
      {"listen.http = '192.0.2.1:80'", "without TLS"},
      {"listen.http = '127.0.0.1:7400'", "must differ"},
      {"tls.certificate = 'c'", "together"},
      {"tls.pop_ca = 'c'", "needs tls.certificate"},
      {"replicas.lease = '500ms'", "replicas.lease"},
      {"planning.window = '20m'", "twice"},
      {"stability.most_moves_percent = 101", "over 100"},
      {"failover.pops = 'off'", "failover.pops is \"off\""},
      {"contour.follow = 'https://main.example'", "needs contour.name"},
  };
  for (const auto& [text, words] : cases) EXPECT_ERROR(validate(text), words);
  EXPECT_ERROR(Config{.state = "s"}.Validate(), "files.pops");
  EXPECT_ERROR(Config{.files = {.pops = "p"}}.Validate(), "state folder");
}

TEST(Config, ResolvesOnlyThePathsThatAreSetAndRelative) {
  Config config = {.state = "s", .files = {.pops = "/p.csv", .ranges = {"r.json"}}};
  config.ResolvePaths("/etc");
  EXPECT_EQ(config.state, "/etc/s");
  EXPECT_EQ(config.files.pops, "/p.csv");
  EXPECT_THAT(config.files.ranges, ElementsAre("/etc/r.json"));
  EXPECT_EQ(config.files.hints, "");
}

TEST(Config, AZoneMayFillItsQuotaAndNoMore) {
  const Zone shop = Zone::Parse("shop").value();
  ASSERT_OK(CheckQuota(shop, 2, {.origins_per_zone = 2}));
  EXPECT_EQ(CheckQuota(shop, 3, {.origins_per_zone = 2}).code(), absl::StatusCode::kOutOfRange);
}

}  // namespace
}  // namespace uptier
