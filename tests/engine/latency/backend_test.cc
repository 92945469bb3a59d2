#include "engine/latency/backend.h"

#include <random>
#include <string>
#include <vector>

#include <algorithm>
#include <map>
#include "probes/sample_window.h"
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

// Returns the result of four rounds, in each of which every time is a little longer.
BackendResult BackendAfterRounds(const std::map<std::string, int>& first_bytes) {
  Scenario scenario;
  for (int round = 0; round < 4; ++round) {
    for (const auto& [pop, ms] : first_bytes) {
      scenario.Probe(kTimedFrontDoor, pop + "=1", absl::StrCat(900 * round, ",,", ms + 7 * round));
    }
  }
  return scenario.Build().measurements().About(Ip(kTimedFrontDoor)).backend;
}

TEST(Backend, HandshakesMayMultiplyTheWait) {
  EXPECT_EQ(BackendVerdictOn("IAD=40 ORD=85 FRA=330 NRT=520 JNB=615 HKG=620 SIN=725"),
            BackendVerdict::kOnePlace);
}

TEST(Backend, UnevenRelaysArePlacedOnceTheTimingsRepeat) {
  EXPECT_EQ(BackendVerdictOn("IAD=90 ORD=130 FRA=190 NRT=620 JNB=900 HKG=340 SIN=500"),
            BackendVerdict::kNoise);
  const BackendResult result = BackendAfterRounds({{"IAD", 90},
                                                   {"ORD", 130},
                                                   {"FRA", 190},
                                                   {"NRT", 620},
                                                   {"JNB", 900},
                                                   {"HKG", 340},
                                                   {"SIN", 500}});
  EXPECT_TRUE(result.placed());
  EXPECT_EQ(result.confidence, Confidence::kModerate);
  EXPECT_EQ(result.rival, kNoPop);
}

TEST(Backend, OneOddPopVetoesNothingUnlessItsNeighboursBearItOut) {
  std::map<std::string, int> times = {{"FRA", 140}, {"IAD", 150}, {"ORD", 400}, {"HKG", 470},
                                      {"NRT", 520}, {"SIN", 640}, {"JNB", 600}};
  const BackendResult odd = BackendAfterRounds(times);
  EXPECT_TRUE(odd.placed());
  EXPECT_NE(odd.rival, kNoPop);
  times["ORD"] = 200;  // Three round trips from a second backend at IAD.
  EXPECT_EQ(BackendAfterRounds(times).verdict, BackendVerdict::kSeveralPlaces);
}

TEST(Backend, FourPopsMustFitTheDistancesEvenIfTheirTimingsRepeat) {
  EXPECT_FALSE(
      BackendAfterRounds({{"IAD", 90}, {"ORD", 130}, {"FRA", 400}, {"SIN", 450}}).placed());
  EXPECT_TRUE(BackendAfterRounds({{"IAD", 90}, {"ORD", 117}, {"FRA", 283}, {"SIN", 546}}).placed());
}

TEST(Backend, WaitsThatRepeatButFallWithDistancePlaceNothing) {
  const BackendResult result = BackendAfterRounds(
      {{"IAD", 40}, {"ORD", 900}, {"FRA", 700}, {"NRT", 500}, {"HKG", 400}, {"SIN", 300}});
  EXPECT_EQ(result.verdict, BackendVerdict::kNoise);
}

TEST(Backend, PureNoisePlacesUnderOneOriginInAHundred) {
  constexpr int kOrigins = 2000;
  const Plan plan = Scenario().Build();
  std::vector<PopId> pops = {0, 1, 2, 3, 4, 5, 6, 7};
  std::mt19937 random(1);
  for (const auto& [probers, rounds] : {std::pair(4, 1), {4, 3}, {6, 1}, {8, 4}}) {
    for (const unsigned spread_ms : {300, 3000}) {
      SampleWindow window;
      for (uint32_t origin = 0; origin < kOrigins; ++origin) {
        std::ranges::shuffle(pops, random);
        for (int i = 0; i < probers * rounds; ++i) {
          window.Add({pops[i % probers], IpAddress::V4(origin), 1,
                      absl::FromUnixSeconds(900 * (i / probers)),
                      static_cast<float>(100 + random() % spread_ms)});
        }
      }
      const auto placed = std::ranges::count_if(
          window.Summarize(absl::FromUnixSeconds(3600)).addresses,
          [&](const ProbedAddress& probed) {
            return LocateBackend(probed.timings.ToVector().at(0), plan.measurements()).placed();
          });
      EXPECT_LT(placed, kOrigins / 100) << probers << " PoPs, " << rounds << " rounds";
    }
  }
}

}  // namespace
}  // namespace uptier
