#include "engine/latency/backend.h"

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

BackendVerdict BackendVerdictOn(string_view first_bytes) {
  const Plan plan = WithTimings(first_bytes).Build();
  const BackendResult result = plan.measurements().About(Ip(kTimedFrontDoor), ShopZone()).backend;
  EXPECT_THAT(Summary(plan, kTimedFrontDoor, "shop"),
              testing::StartsWith(result.placed() ? "backend-probe" : "spread"));
  return result.verdict;
}

TEST(Backend, EachZoneOnASharedAddressIsPlacedByItsOwnTimings) {
  const Plan plan =
      WithTimings(kBackendInVirginia, "blog", WithTimings(kBackendInSingapore)).Build();
  EXPECT_EQ(Summary(plan, kTimedFrontDoor, "shop"), "backend-probe SIN HKG");
  EXPECT_EQ(Summary(plan, kTimedFrontDoor, "blog"), "backend-probe IAD ORD");
  EXPECT_THAT(Summary(plan, kTimedFrontDoor, "news"), testing::StartsWith("spread"));
}

TEST(Backend, AHintComesFirstAndAUnicastAddressIgnoresTimings) {
  Scenario scenario = WithTimings(kBackendInSingapore)
                          .Probe("192.0.2.1", "IAD=1", ",shop,500")
                          .Probe("192.0.2.1", "ORD=20", ",shop,30");
  scenario.hints = "shop,203.0.113.10,aws,us-east-1\n";
  EXPECT_EQ(Summary(scenario.Build(), kTimedFrontDoor, "shop"), "hint IAD ORD");
  EXPECT_EQ(Summary(scenario.Build(), "192.0.2.1", "shop"), "probe IAD ORD");
}

TEST(Backend, NearTiedNeighboursAreOnePlace) {
  EXPECT_EQ(BackendVerdictOn("IAD=31 ORD=30 FRA=125 NRT=180 HKG=225 SIN=245"),
            BackendVerdict::kOnePlace);
}

TEST(Backend, ABackendInSeveralRegionsStaysSpread) {
  EXPECT_EQ(BackendVerdictOn("SIN=82 HKG=115 NRT=155 FRA=170 ORD=100 IAD=85"),
            BackendVerdict::kSeveralPlaces);
  EXPECT_EQ(BackendVerdictOn("SIN=12 HKG=45 NRT=85 FRA=130 ORD=75 IAD=55"),
            BackendVerdict::kSeveralPlaces);
}

TEST(Backend, AFrontEndThatCachesStaysSpread) {
  EXPECT_EQ(BackendVerdictOn("SIN=2 HKG=3 NRT=2.5 FRA=4 ORD=1.5 IAD=2"),
            BackendVerdict::kSeveralPlaces);
  EXPECT_NE(BackendVerdictOn("SIN=180 HKG=150 NRT=120 FRA=3 ORD=2 IAD=160"),
            BackendVerdict::kOnePlace);
}

TEST(Backend, TooFewOrOnlyNearbyPopsPlaceNothing) {
  EXPECT_EQ(BackendVerdictOn("SIN=22 FRA=180 IAD=245"), BackendVerdict::kTooFew);
}

TEST(Backend, NoiseAlmostNeverLooksLikeAPlace) {
  std::mt19937 random(1);
  int placed = 0;
  for (const unsigned spread_ms : {30, 200, 350, 3000}) {
    for (int trial = 0; trial < 40; ++trial) {
      std::vector<std::string> times;
      for (const char* pop : {"FRA", "HKG", "IAD", "IAD2", "JNB", "NRT", "ORD", "SIN"})
        times.push_back(absl::StrCat(pop, "=", 100 + random() % spread_ms));
      placed += BackendVerdictOn(absl::StrJoin(times, " ")) == BackendVerdict::kOnePlace ? 1 : 0;
    }
  }
  EXPECT_LE(placed, 2);
}

}  // namespace
}  // namespace uptier
