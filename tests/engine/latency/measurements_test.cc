#include "engine/latency/measurements.h"

#include <utility>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

TEST(Measurements, AnAddressThatWasNeverProbedHasOnlyItsRange) {
  const Plan plan = Scenario().Build();
  const AddressFacts facts = plan.measurements().About(Ip("198.18.0.1"));
  EXPECT_EQ(plan.catalogue().NameOf(facts.region()), "aws:us-east-1");
  EXPECT_EQ(facts.anycast.verdict, Anycast::kUnknown);
  EXPECT_EQ(plan.measurements().About(Ip("192.0.2.1")).region(), kNoRegion);
}

TEST(Measurements, RoundTripsRankOnlyAUnicastAddressThatTwoPopsProbed) {
  Scenario scenario;
  scenario.Probe("192.0.2.1", kNearIad).Probe("192.0.2.2", "IAD=1");
  const Plan plan =
      scenario.Probe("192.0.2.3", kFromEverywhere).Probe("203.0.113.1", kNearIad).Build();
  const Measurements& measurements = plan.measurements();
  for (const auto& [ip, ranked] :
       {std::pair("192.0.2.1", 4), {"192.0.2.2", 0}, {"192.0.2.3", 0}, {"203.0.113.1", 0}}) {
    EXPECT_EQ(measurements.RankingOf(measurements.About(Ip(ip))).size(), ranked) << ip;
    EXPECT_EQ(measurements.CandidatesFor(measurements.About(Ip(ip))).size(), ranked) << ip;
  }
}

TEST(Measurements, ASelectionByTimingsIsNamedAfterTheZoneThatHasThem) {
  const Plan plan =
      WithTimings(kBackendInSingapore).Probe("192.0.2.1", kNearIad, ",shop,300").Build();
  const auto id = [&](const char* ip) {
    return SelectionIdOf(plan.measurements().About(Ip(ip), ShopZone())).ToString();
  };
  EXPECT_EQ(id(kTimedFrontDoor), "shop/203.0.113.10");
  EXPECT_EQ(id("192.0.2.1"), "192.0.2.1");
}

}  // namespace
}  // namespace uptier
