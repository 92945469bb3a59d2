#include "engine/plan/pool.h"

#include <string>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

std::string Choice(const Scenario& scenario, const NamedOrigin& origin) {
  return Summary(PlanWithOrigin(scenario.Build(), origin), kShopHostname, "shop");
}

NamedOrigin Moved(const char* from, const char* to) {
  NamedOrigin origin = ShopOrigin({{to}});
  origin.former = {Ip(from)};
  return origin;
}

TEST(Pool, ABucketIsWhereItsNameSaysWhateverItsAddress) {
  NamedOrigin bucket = ShopOrigin({{"b.s3.ap-southeast-1.amazonaws.com"}});
  bucket.resolved[bucket.registration.members[0].name] = {Ip("198.18.0.1")};
  Scenario scenario = Scenario().Probe("198.18.0.1", kNearIad);
  EXPECT_EQ(bucket.registration.host_header, "b.s3.ap-southeast-1.amazonaws.com");
  EXPECT_EQ(Choice(scenario, bucket), "bucket SIN NRT");
  scenario.hints = "shop,www.shop.example,aws,eu-central-1\n";
  EXPECT_THAT(Choice(scenario, bucket), testing::StartsWith("hint FRA"));
}

TEST(Pool, APoolGetsTheBestByWeight) {
  const Scenario scenario = Scenario().Probe("192.0.2.1", kNearIad).Probe("192.0.2.2", kNearFra);
  EXPECT_EQ(Choice(scenario, ShopOrigin({{"192.0.2.1", 0, 3}, {"192.0.2.2", 0, 1}})),
            "pool IAD ORD");
  EXPECT_EQ(Choice(scenario, ShopOrigin({{"192.0.2.1", 0, 1}, {"192.0.2.2", 0, 3}})),
            "pool FRA IAD");
}

TEST(Pool, APoolMayGetAPopThatIsNoMembersBest) {
  const Scenario scenario = Scenario()
                                .Probe("192.0.2.1", "IAD=30 FRA=150 ORD=40")
                                .Probe("192.0.2.2", "IAD=150 FRA=60 ORD=70");
  EXPECT_THAT(Choice(scenario, ShopOrigin({{"192.0.2.1"}, {"192.0.2.2"}})),
              testing::StartsWith("pool ORD"));
}

TEST(Pool, AMemberWithNoProbesCountsByItsRangeOrNotAtAll) {
  const Scenario scenario = Scenario().Probe("192.0.2.1", kNearIad);
  EXPECT_THAT(Choice(scenario, ShopOrigin({{"192.0.2.1"}, {"198.18.128.1", 0, 5}})),
              testing::StartsWith("pool SIN"));
  EXPECT_EQ(Choice(scenario, ShopOrigin({{"192.0.2.1"}, {"192.0.2.99", 0, 5}})), "probe IAD ORD");
}

TEST(Pool, APoolThatIsMostlyAnycastIsSpreadUntilItHasAHint) {
  Scenario scenario = Scenario().Probe("192.0.2.1", kNearIad).Probe("192.0.2.9", kFromEverywhere);
  const NamedOrigin pool = ShopOrigin({{"192.0.2.1"}, {"192.0.2.9", 0, 5}});
  EXPECT_THAT(Choice(scenario, pool), testing::StartsWith("spread"));
  scenario.hints = "shop,192.0.2.9,aws,ap-southeast-1\n";
  EXPECT_THAT(Choice(scenario, pool), testing::StartsWith("pool SIN"));
}

TEST(Pool, ANameWithBothFamiliesNeedsNoIpv6) {
  const Scenario scenario = Scenario().Probe("192.0.2.1", "NRT=1 SIN=70");
  NamedOrigin origin = ShopOrigin({{"back.example"}});
  origin.resolved["back.example"] = {Ip("192.0.2.1"), Ip("3fff::1")};
  EXPECT_EQ(Choice(scenario, origin), "probe NRT SIN");
  origin.resolved["back.example"] = {Ip("3fff::1")};
  EXPECT_THAT(Choice(scenario, origin), testing::Not(testing::HasSubstr("NRT")));
}

TEST(Pool, ANewAddressKeepsTheUpperTierUntilSomethingShowsAMove) {
  const Scenario before = Scenario().Probe("198.18.0.1", "IAD=9 ORD=8 FRA=90");
  EXPECT_EQ(Choice(before, Moved("198.18.0.1", "198.18.77.1")), "probe ORD IAD");
  EXPECT_EQ(Choice(before, Moved("198.18.0.1", "198.18.128.1")), "range SIN NRT");

  const auto after = [&](string_view round_trips) {
    return Choice(Scenario(before).Probe("198.18.77.1", round_trips),
                  Moved("198.18.0.1", "198.18.77.1"));
  };
  EXPECT_EQ(after("IAD=8 ORD=9 FRA=90"), "probe ORD IAD");
  EXPECT_EQ(after("FRA=90 SIN=200"), "probe ORD IAD");  // Its first few probes.
  EXPECT_EQ(after("IAD=1 ORD=20 FRA=90"), "probe IAD ORD");
}

TEST(Pool, RapidChangesOfAddressDoNotForgetTheMeasuredOne) {
  const Plan plan = Scenario().Probe("192.0.2.1", kNearIad).Build();
  NamedOrigin origin = ShopOrigin({{"192.0.2.1"}});
  for (int last = 2; last < 50; ++last) {
    NamedOrigin next = ShopOrigin({{absl::StrCat("192.0.2.", last)}});
    RememberFormerAddresses(origin, plan.measurements(), next);
    origin = next;
  }
  EXPECT_THAT(origin.former, testing::ElementsAre(Ip("192.0.2.1")));
}

}  // namespace
}  // namespace uptier
