// Origins behind a front end, on composed timings.

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/explain/suggestion.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

constexpr char kFrontDoor[] = "203.0.113.10";
constexpr char kInSingapore[] = "SIN=22 HKG=55 NRT=95 FRA=180 ORD=235 IAD=245";
constexpr char kInVirginia[] = "IAD=41 ORD=60 FRA=130 NRT=195 HKG=240 SIN=265";

// Every PoP has a front end 1 ms away.
Scenario Timed(string_view first_bytes, string_view zone = "shop", Scenario scenario = {}) {
  for (const string_view pair : absl::StrSplit(first_bytes, ' ')) {
    const std::pair<string_view, string_view> parts = absl::StrSplit(pair, '=');
    scenario.Probe(kFrontDoor, absl::StrCat(parts.first, "=1"),
                   absl::StrCat(",", zone, ",", parts.second));
  }
  return scenario;
}

BackendVerdict VerdictOn(string_view first_bytes) {
  const Plan plan = Timed(first_bytes).Build();
  const BackendResult result =
      plan.measurements().About(Ip(kFrontDoor), Zone::Parse("shop").value()).backend;
  EXPECT_THAT(Summary(plan, kFrontDoor, "shop"),
              testing::StartsWith(result.placed() ? "backend-probe" : "spread"));
  return result.verdict;
}

TEST(Backend, EachZoneOnASharedAddressIsPlacedByItsOwnTimings) {
  const Plan plan = Timed(kInVirginia, "blog", Timed(kInSingapore)).Build();
  EXPECT_EQ(Summary(plan, kFrontDoor, "shop"), "backend-probe SIN HKG");
  EXPECT_EQ(Summary(plan, kFrontDoor, "blog"), "backend-probe IAD ORD");
  EXPECT_THAT(Summary(plan, kFrontDoor, "news"), testing::StartsWith("spread"));

  const Suggester suggester(plan.measurements(), {});
  const auto suggested = [&](const char* zone) {
    return plan.catalogue().NameOf(suggester.For(Ip(kFrontDoor), Zone::Parse(zone).value()).region);
  };
  EXPECT_THAT(std::string(suggested("shop")), testing::StartsWith("aws:ap-southeast-1"));
  EXPECT_THAT(std::string(suggested("blog")), testing::StartsWith("aws:us-east-1"));
  EXPECT_EQ(suggested("news"), "");
}

TEST(Backend, AHintComesFirstAndAUnicastAddressIgnoresTimings) {
  Scenario scenario = Timed(kInSingapore)
                          .Probe("192.0.2.1", "IAD=1", ",shop,500")
                          .Probe("192.0.2.1", "ORD=20", ",shop,30");
  scenario.hints = "shop,203.0.113.10,aws,us-east-1\n";
  EXPECT_EQ(Summary(scenario.Build(), kFrontDoor, "shop"), "hint IAD ORD");
  EXPECT_EQ(Summary(scenario.Build(), "192.0.2.1", "shop"), "probe IAD ORD");
}

TEST(Backend, NearTiedNeighboursAreOnePlace) {
  EXPECT_EQ(VerdictOn("IAD=31 ORD=30 FRA=125 NRT=180 HKG=225 SIN=245"), BackendVerdict::kOnePlace);
}

TEST(Backend, ABackendInSeveralRegionsStaysSpread) {
  EXPECT_EQ(VerdictOn("SIN=82 HKG=115 NRT=155 FRA=170 ORD=100 IAD=85"),
            BackendVerdict::kSeveralPlaces);
  EXPECT_EQ(VerdictOn("SIN=12 HKG=45 NRT=85 FRA=130 ORD=75 IAD=55"),
            BackendVerdict::kSeveralPlaces);
}

TEST(Backend, AFrontEndThatCachesStaysSpread) {
  EXPECT_EQ(VerdictOn("SIN=2 HKG=3 NRT=2.5 FRA=4 ORD=1.5 IAD=2"), BackendVerdict::kSeveralPlaces);
  EXPECT_NE(VerdictOn("SIN=180 HKG=150 NRT=120 FRA=3 ORD=2 IAD=160"), BackendVerdict::kOnePlace);
}

TEST(Backend, TooFewOrOnlyNearbyPopsPlaceNothing) {
  EXPECT_EQ(VerdictOn("SIN=22 FRA=180 IAD=245"), BackendVerdict::kTooFew);
}

TEST(Backend, NoiseAlmostNeverLooksLikeAPlace) {
  std::mt19937 random(1);
  int placed = 0;
  for (const unsigned spread_ms : {30, 200, 350, 3000}) {
    for (int trial = 0; trial < 40; ++trial) {
      std::vector<std::string> times;
      for (const char* pop : {"FRA", "HKG", "IAD", "IAD2", "JNB", "NRT", "ORD", "SIN"})
        times.push_back(absl::StrCat(pop, "=", 100 + random() % spread_ms));
      placed += VerdictOn(absl::StrJoin(times, " ")) == BackendVerdict::kOnePlace ? 1 : 0;
    }
  }
  EXPECT_LE(placed, 2);
}

}  // namespace
}  // namespace uptier
