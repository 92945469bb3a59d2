#include "service/config/config_file.h"

#include <string>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "base/os/files.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(ConfigFile, AnErrorNamesTheLineAndTheCause) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"[planning]\nintervl = '1m'", "f:2: unknown setting", "mean \"planning.interval\""},
      {"[planning]\ninterval = 15", "f:2: planning.interval", "length of time"},
      {"[limits]\nmax_origins = -1", "f:2: limits.max_origins", "whole number"},
      {"\n[listen]\ngrpc = '7400'", "f:3: listen.grpc", "HOST:PORT"},
      {"state = \"a\nb", "f:1:", ""},
      {"version = 2\nnovelty = 1", "f:1:", "only version 1"},
      {"[[feed]]\nname = 'myhost'", "f:1: feed \"myhost\"", "needs a URL"},
      {"[[feed]]\nname = 'aws'\nurls = ['file:///a']", "f:1:", "http or https"},
      {"[[feed]]\nname = 'oci'\n[[feed]]\nname = 'Oracle'", "f:3: feed \"oci\"", "repeated"},
      {"[[witness]]\nname = 'a'\n[[witness]]\nname = 'A'", "f:3: witness", "repeated"},
      {"[[witness]]\nname = 'a'\nasn = -1", "asn", "whole number"},
  };
  for (const auto& [text, where, cause] : cases) {
    const absl::Status status = ParseConfig("f", text).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << text;
    EXPECT_THAT(ErrorOf(status), AllOf(HasSubstr(where), HasSubstr(cause)));
  }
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

}  // namespace
}  // namespace uptier
