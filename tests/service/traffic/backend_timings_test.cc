#include "service/traffic/backend_timings.h"

#include "tests/service/traffic/reporting_service.h"

namespace uptier {
namespace {

class BackendTimingsTest : public TrafficTest {
 protected:
  static constexpr char kApp[] = "app.shop.example";
  using Times = std::vector<std::pair<std::string, int>>;

  BackendTimingsTest() {
    service.config.failover.admission = false;
    EXPECT_EQ(service.Reload(), absl::OkStatus());
    service.Ok("POST /v1/nodes", R"({"pop": "ORD", "ip": "10.0.0.4", "node": "ord-1"})");
    service.Ok("POST /v1/nodes", R"({"pop": "NRT", "ip": "10.0.0.5", "node": "nrt-1"})");
    service.Ok(absl::StrCat("PUT /v1/zones/shop/origins/", kApp),
               R"({"members": [{"name": "203.0.113.10"}]})");
  }

  // Runs rounds in which each node fetches two URLs, which are its own unless `shared`.
  void Fetch(int rounds, const Times& times, bool shared = true) {
    for (int round = 0; round < rounds; ++round) {
      for (const auto& [node, ms] : times) {
        const auto timing = [&, own_ms = ms](int work_ms) {
          return absl::Substitute(
              R"({"hostname": "$0", "ip": "203.0.113.10", "url": "$1", "first_byte_ms": $2})", kApp,
              work_ms + (shared ? 0 : own_ms), own_ms + work_ms);
        };
        service.Ok(
            "POST /v1/traffic",
            absl::Substitute(R"({"node": "$0", "series": "a", "batch": $1, "timings": [$2, $3]})",
                             node, ++last_batch, timing(0), timing(1000)));
      }
      service.Pass(absl::Minutes(15));
    }
  }

  const Times in_singapore = {
      {"sin-1", 10}, {"nrt-1", 88}, {"fra-1", 161}, {"ord-1", 231}, {"iad-1", 238}};
  const Times in_frankfurt = {
      {"sin-1", 161}, {"nrt-1", 147}, {"fra-1", 10}, {"ord-1", 112}, {"iad-1", 106}};
};

TEST_F(BackendTimingsTest, MissesPlaceABackendAndFollowIt) {
  Fetch(3, in_singapore);
  EXPECT_EQ(service.Tiers(kApp), "backend-probe SIN NRT");
  Fetch(8, in_frankfurt);
  EXPECT_THAT(service.Tiers(kApp), testing::StartsWith("backend-probe FRA"));
}

TEST_F(BackendTimingsTest, UrlsWhoseWorkLooksLikeDistancePlaceNothing) {
  Fetch(6, in_singapore, /*shared=*/false);
  EXPECT_THAT(service.Tiers(kApp), testing::StartsWith("spread"));
}

}  // namespace
}  // namespace uptier
