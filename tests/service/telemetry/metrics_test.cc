#include "service/telemetry/metrics.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Metrics, CountersAddUpUnderTheirLabels) {
  Metrics metrics;
  for (int i = 0; i < 2; ++i) {
    metrics.CountRequest("grpc", absl::StatusCode::kOk);
    metrics.CountRequest("http", absl::StatusCode::kNotFound);
    metrics.CountSamples("accepted", 5);
    metrics.CountMoves(3);
    metrics.CountSnapshot();
    metrics.CountDetected("pop.down");
  }
  for (const char* line : {R"(requests_total{code="OK",port="grpc"} 2)",
                           R"(requests_total{code="NOT_FOUND",port="http"} 2)",
                           R"(samples_total{outcome="accepted"} 10)", "tier_moves_total 6",
                           "watch_snapshots_total 2", R"(events_detected_total{kind="pop.down"} 2)",
                           R"(events_enforced_total{kind="pop.down"} 0)"}) {
    EXPECT_THAT(metrics.Text({}), HasSubstr(absl::StrCat("\nuptier_", line, "\n")));
  }
}

TEST(Metrics, ADurationFallsIntoTheBucketsAboveIt) {
  Metrics metrics;
  metrics.Observe(Metrics::Work::kRound, std::chrono::seconds(2));
  { const Metrics::Timer timer(metrics, Metrics::Work::kHttpCall); }
  for (const char* line :
       {R"(round_duration_seconds_bucket{le="1"} 0)", R"(round_duration_seconds_bucket{le="5"} 1)",
        "round_duration_seconds_sum 2", R"(request_duration_seconds_count{port="http"} 1)",
        R"(request_duration_seconds_count{port="grpc"} 0)"}) {
    EXPECT_THAT(metrics.Text({}), HasSubstr(absl::StrCat("\nuptier_", line, "\n")));
  }
}

TEST(Metrics, GaugesOfOneNameShareAHeaderAndLastForOneScrape) {
  const Metrics metrics;
  const std::string text =
      metrics.Text({{"g", "Help.", 1, {{"n", "a"}}}, {"g", "Help.", 2, {{"n", "b"}}}});
  EXPECT_THAT(text, AllOf(HasSubstr("\ng{n=\"a\"} 1\n"), HasSubstr("\ng{n=\"b\"} 2\n")));
  EXPECT_EQ(text.find("# TYPE g gauge"), text.rfind("# TYPE g gauge"));
  EXPECT_THAT(metrics.Text({}), Not(HasSubstr("gauge")));
}

}  // namespace
}  // namespace uptier
