#include "service/api/probe_api.h"

#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::Pair;
using testing::UnorderedElementsAre;

using ProbeApi = ExampleServiceTest;

TEST_F(ProbeApi, APopReportsOnlyAsItself) {
  const std::string token = service.NewToken("pop", "syd");
  const auto report_as = [&](string_view pop) {
    static constexpr char kBody[] =
        R"({"samples": [{"pop": "$0", "target": "192.0.2.1", "rtt_ms": 5}]})";
    return service.Http("POST /v1/probes", absl::Substitute(kBody, pop), token);
  };
  EXPECT_REFUSED(report_as("ORD"), 403, "only as itself");
  EXPECT_EQ(report_as("SYD").body, R"({"accepted":"1","dropped":{}})");
  EXPECT_EQ(report_as("")["/accepted"], "1");
}

TEST_F(ProbeApi, TheCountsOfAStreamAddUpByOutcome) {
  const auto request = FromJson<v1::ReportProbesRequest>(R"({"samples": [
      {"pop": "SYD", "target": "192.0.2.1", "rtt_ms": 5},
      {"pop": "XXX", "target": "192.0.2.1", "rtt_ms": 5},
      {"pop": "SYD", "target": "192.0.2.1", "rtt_ms": 5, "time": "2030-01-01T00:00:00Z"}]})");
  v1::ReportProbesResponse response;
  for (int i = 0; i < 2; ++i)
    ASSERT_OK(api::ReportProbes(service.parts(), AsOperator(), request, response));
  EXPECT_EQ(response.accepted(), 2U);
  EXPECT_THAT(response.dropped(),
              UnorderedElementsAre(Pair("unknown_pop", 2), Pair("bad_time", 2)));
}

}  // namespace
}  // namespace uptier
