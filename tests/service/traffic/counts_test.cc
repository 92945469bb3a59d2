#include "service/traffic/counts.h"

#include "edge/table/counters.h"
#include "tests/service/traffic/reporting_service.h"

namespace uptier {
namespace {

TEST(Counts, TheServiceReadsAHistogramByTheBoundsThatTheModulesCountBy) {
  EXPECT_THAT(kFirstByteBoundsMs, testing::ElementsAreArray(table::kFirstByteBoundsMs));
}

TEST_F(TrafficTest, EachKindOfRowCountsWhereItBelongs) {
  Report(
      "fra-1",
      {Counted(kShop, "client", "hit", 50, R"(, "bytes": 5000)"),
       Counted(kShop, "client", "peer_hit", 10, R"(, "pop": "fra")"),
       Counted(kShop, "client", "peer_hit", 15,
               R"(, "pop": "sin", "first_byte": [0,0,0,0,0,0,15], "first_byte_total_ms": 900)"),
       Counted(
           kShop, "client", "miss", 15,
           R"(, "skipped": "write", "first_byte": [0,0,0,0,0,0,0,15], "first_byte_total_ms": 2100)"),
       Counted(kShop, "client", "peer_unknown", 6, R"(, "pop": "iad", "fallback": true)"),
       Counted(kShop, "client", "local", 3, R"(, "errors": 3, "skipped": "a new word")"),
       Counted(kShop, "client", "a new word", 1), Counted(kShop, "a new word", "hit", 1000),
       Counted(kShop, "fetch", "answered", 30, R"(, "pop": "sin", "bytes": 700)"),
       Counted(kShop, "fetch", "answered", 10, R"(, "pop": "fra", "bytes": 99)")});
  Report("sin-1",
         {Counted(kShop, "peer", "hit", 15), Counted(kShop, "fetch", "answered", 18),
          Counted(kShop, "fetch", "failed", 2), Counted(kShop, "fetch", "unreachable", 4)});
  const JsonReply traffic = Traffic();
  for (const auto& [field, value] : std::vector<std::pair<std::string, std::string>>{
           {"/requests", "100"},
           {"/edge_hits", "60"},
           {"/tier_hits", "15"},
           {"/origin_fetches", "20"},
           {"/total/edge_misses", "36"},
           {"/total/edge_hit_ratio", "0.6"},
           {"/total/tier_hit_ratio", "0.5"},
           {"/total/hit_ratio", "0.75"},
           {"/total/origin_offload", "0.8"},
           {"/total/miss_latency/mean_ms", "100"},
           {"/total/miss_latency/p50_ms", "100"},
           {"/total/miss_latency/p90_ms", "180"},
           {"/total/client_bytes", "5000"},
           {"/total/bytes_between_pops", "700"},
           {"/total/errors", "3"},
           {"/total/failed_fetches", "6"},
           {"/total/fallbacks", "6"},
           {"/total/skipped/write", "15"},
           {"/total/skipped/other", "3"},
           {"/links", R"([{"from":"SIN","to":"FRA","bytes":700}])"}})
    EXPECT_EQ(traffic[field], value) << field;
  EXPECT_EQ(Traffic("pop=sin")["/origin_fetches"], "20");
  EXPECT_EQ(Traffic("pop=fra")["/total/origin_offload"], "<absent>");

  const std::string metrics = service.Http("GET /metrics").body;
  EXPECT_THAT(metrics, testing::HasSubstr(R"(uptier_traffic_requests_total{pop="FRA"} 100)"));
  EXPECT_THAT(metrics, testing::HasSubstr(R"(uptier_traffic_origin_fetches_total{pop="SIN"} 20)"));
  EXPECT_THAT(metrics, testing::Not(testing::HasSubstr("shop")));
}

TEST_F(TrafficTest, UnknownNamesAndImpossibleCountsAddNoState) {
  std::vector<std::string> rows = {Hits(kShop, UINT64_MAX), Hits(kShop, 1)};
  for (int i = 0; i < 100; ++i) {
    rows.push_back(Hits(absl::StrCat("h", i, ".example"), 1));
    rows.push_back(Counted(kShop, "fetch", "answered", 1,
                           absl::StrCat(R"(, "bytes": 1, "pop": "p)", i, "\"")));
  }
  EXPECT_EQ(Report("fra-1", rows)["/dropped_rows"], "1");
  const JsonReply traffic = Traffic();
  EXPECT_EQ(traffic["/requests"], "101");
  EXPECT_EQ(traffic["/links"], "[]");
  EXPECT_EQ(Number("SELECT count(DISTINCT scope) FROM traffic"), 3);
}

}  // namespace
}  // namespace uptier
