#include <string>

#include "tests/probes/formats/probe_file_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using PrometheusTest = ProbeFileTest;

std::string QueryResult(string_view labels, string_view values = R"("value": [60.5, "0.002"])") {
  return absl::StrCat(R"({"status": "success", "data": {"resultType": "vector", "result": [)",
                      R"({"metric": {)", labels, "}, ", values, "}]}}\n");
}

TEST_F(PrometheusTest, ReadsInstantAndRangeResults) {
  const std::string plain = QueryResult(R"("instance": "::5")");
  ExpectCases({
      {plain + plain, "2@60 2@60"},
      {"HTTP/1.1 200 OK\r\n\r\n" + plain, "2@60", "skipped 1 row"},
      {QueryResult(R"("pop": "b", "instance": "192.0.2.7:443")"), "B>192.0.2.7=2@60"},
      {QueryResult(R"("target": "https://[::5]:8443/", "instance": "192.0.2.1:9115")"), "2@60"},
      {QueryResult(R"("instance": "::5")",
                   R"("values": [[1, "0.5"], [2, "0"], [3, "+Inf"], [4, "NaN"], 5])"),
       "500@1 0@2 0@4", "skipped 2 rows"},
  });
}

TEST_F(PrometheusTest, SaysWhatIsWrongWithAQuery) {
  for (const auto& [text, words] : std::initializer_list<std::pair<std::string, const char*>>{
           {QueryResult(R"("__name__": "probe_duration_seconds")"), "not a round trip: query"},
           {QueryResult(R"("phase": "resolve")"), "not a round trip"},
           {QueryResult(R"("instance": "::5")"), "no label pop"},
           {QueryResult(R"("pop": "A", "instance": "www.example")"), "www.example"},
           {R"({"data": {"resultType": "vector", "result": []}})", "no series"},
           {R"({"status": "error", "errorType": "bad_data", "error": "unclosed"})", "unclosed"}}) {
    EXPECT_THAT(Samples(text), testing::HasSubstr(words));
  }
}

}  // namespace
}  // namespace uptier
