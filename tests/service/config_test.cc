#include <string>

#include "absl/strings/str_replace.h"
#include "base/os/files.h"
#include "service/config/config_file.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ConfigFile, NamesLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"[planning]\nintervl = \"1m\"",
       "f:2: unknown setting \"planning.intervl\"; did you mean \"planning.interval\""},
      {"[planning]\ninterval = 15", "f:2: planning.interval: it must be a length of time"},
      {"[limits]\nmax_origins = -1", "f:2: limits.max_origins: it must be a whole number"},
      {"\n[listen]\ngrpc = \"7400\"", "f:3: listen.grpc: \"7400\" is not HOST:PORT"},
      {"state = \"a\nb", "f:1:"},
      {"version = 2\nnovelty = 1", "f:1: this uptier reads only version 1"},
      {"[[feed]]\nname = \"myhost\"", "f:1: feed \"myhost\" needs a URL"},
      {"[[feed]]\nname = \"aws\"\nurls = [\"file:///a\"]", "is not an http or https URL"},
      {"[[feed]]\nname = \"oci\"\n[[feed]]\nname = \"Oracle\"", "f:3: feed \"oci\" is repeated"},
  };
  for (const auto& [text, message] : cases) EXPECT_ERROR(ParseConfig("f", text), message);
}

TEST(ConfigFile, ReadsWhatItWrites) {
  const Config config =
      ParseConfig(
          "f", "files.ranges = 'a \"b\".json'\nplanning.interval = '90s'\n[[feed]]\nname = 'gcp'")
          .value();
  const Config again = ParseConfig("f", FormatConfig(config)).value();
  EXPECT_THAT(again.files.ranges, testing::ElementsAre("a \"b\".json"));
  EXPECT_EQ(again.round_interval, absl::Seconds(90));
  EXPECT_EQ(again.feeds, config.feeds);
}

TEST(ConfigFile, TakesTheSamplesOfALargeFleet) {
  const Config config = ParseConfig("f", "limits.max_samples = 3_600_000_000").value();
  EXPECT_EQ(ParseConfig("f", FormatConfig(config)).value().max_samples, 3'600'000'000);
  EXPECT_ERROR(ParseConfig("f", "limits.max_body_bytes = 3_600_000_000"), "from 1 to");
}

TEST(ConfigFile, TheExampleShowsTheTrueDefaults) {
  const std::string text = ReadFile("examples/uptier.toml").value();
  std::string uncommented = text;
  for (char message = 'a'; message <= 'z'; ++message) {
    absl::StrReplaceAll({{std::string("\n#") + message, std::string("\n") + message}},
                        &uncommented);
  }
  Config plain = ParseConfig("f", text).value();
  Config full = ParseConfig("f", uncommented).value();
  for (Config* config : {&plain, &full}) {
    config->ForEachFile([](std::string& path) { path.clear(); });
    config->files = {};
    config->record_folder.clear();
    config->database.clear();
  }
  EXPECT_EQ(FormatConfig(full), FormatConfig(plain));
}

TEST(Config, FetchesTheCloudsOnlyIfNothingElseGivesRanges) {
  EXPECT_EQ(Config().ActiveFeeds().size(), 4);
  EXPECT_THAT(Config{.files = {.ranges = {"a"}}}.ActiveFeeds(), testing::IsEmpty());
}

}  // namespace
}  // namespace uptier
