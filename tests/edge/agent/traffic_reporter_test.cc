#include "edge/agent/traffic_reporter.h"

#include "base/os/files.h"
#include "gmock/gmock.h"
#include "tests/support/simulated_clock.h"

namespace uptier::edge {
namespace {

TEST(TrafficReporter, ABatchIsRepeatedUnchangedUntilItIsAcknowledged) {
  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  AgentConfig config;
  config.state = folder.path();
  SimulatedClock clock;
  TrafficReporter reporter(config, clock);
  table::Counters cache(config.state);
  const auto count = [&](std::string_view row) {
    ASSERT_TRUE(reporter.Harvest().ok() && cache.Map());
    cache.Add({.row = row, .first_byte_ms = 40, .unix_seconds = absl::ToUnixSeconds(clock.Now())});
    ASSERT_TRUE(reporter.Harvest().ok() && reporter.Harvest().ok());
  };
  std::vector<std::string> sent;
  const auto report = [&](const absl::Status& status) {
    reporter
        .Report([&](const v1::ReportTrafficRequest& batch) {
          std::string& text =
              sent.emplace_back(absl::StrCat(batch.batch(), " aged ", batch.age_seconds()));
          for (const auto& row : batch.rows())
            absl::StrAppend(&text, " ", row.event(), "=", row.count());
          for (const auto& timing : batch.timings())
            absl::StrAppend(&text, " ", timing.url(), "=", timing.first_byte_ms());
          return status;
        })
        .IgnoreError();
  };

  count("a.example,peer,hit,,,0");
  EXPECT_TRUE(reporter.ServesPeers());
  report(absl::UnavailableError("down"));
  count("a.example,client,hit,,,0");
  clock.Advance(TrafficReporter::kPeersQuietAfter);
  count("a.example,timing,192.0.2.1,77,,0");
  report(absl::OkStatus());
  EXPECT_THAT(sent, testing::ElementsAre("1 aged 0 peer=1", "1 aged 30 peer=1",
                                         "2 aged 30 client=1 77=40"));
  EXPECT_FALSE(reporter.ServesPeers());
}

}  // namespace
}  // namespace uptier::edge
