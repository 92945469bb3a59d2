#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/plan/pool.h"
#include "engine/probing/assignment.h"
#include "model/bucket.h"
#include "report/phrases.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

constexpr char kHost[] = "www.shop.example";
constexpr char kNearIad[] = "IAD=1 ORD=20 FRA=90 SIN=220";
constexpr char kNearFra[] = "IAD=90 ORD=105 FRA=1 SIN=160";
constexpr char kAnycast[] = "ORD=1 SIN=2 FRA=3";

NamedOrigin Named(std::vector<Member> members, const std::string& hostname = kHost) {
  return {
      Normalize({Zone::Parse("shop").value(), hostname, std::move(members)}, Catalogue::BuiltIn())
          .value()};
}

Plan With(Scenario scenario, const NamedOrigin& origin) {
  scenario.direct = [&](Overrides& overrides, const Inventory&) {
    overrides.origins.SetZone({}, {origin});
  };
  return scenario.Build();
}

std::string Choice(const Scenario& scenario, const NamedOrigin& origin) {
  return Summary(With(scenario, origin), kHost, "shop");
}

NamedOrigin Moved(const char* from, const char* to) {
  NamedOrigin origin = Named({{to}});
  origin.former = {Ip(from)};
  return origin;
}

TEST(RecogniseBucket, ReadsTheRegionFromTheRight) {
  const std::map<string_view, string_view> kRegions = {
      {"b.s3.eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"s3.eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"b.s3-eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"b.s3-website-eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"b.s3-website.eu-central-1.amazonaws.com", "aws:eu-central-1"},
      {"b.s3-fips.dualstack.us-east-2.amazonaws.com", "aws:us-east-2"},
      {"b.s3.cn-north-1.amazonaws.com.cn", "aws:cn-north-1"},
      {"b.s3-external-1.amazonaws.com", "aws:us-east-1"},
      {"s3.us-west-1.b.s3.sa-east-1.amazonaws.com", "aws:sa-east-1"},
      {"b.s3.us-west-1.s3.amazonaws.com", ""},
      {"b.s3-accelerate.amazonaws.com", ""},
      {"b.s3-accelerate.dualstack.amazonaws.com", ""},
      {"objectstorage.eu-frankfurt-1.oraclecloud.com", "oci:eu-frankfurt-1"},
      {"ns.compat.objectstorage.us-phoenix-1.oci.customer-oci.com", "oci:us-phoenix-1"},
      {"b.storage.me-central2.rep.googleapis.com", "gcp:me-central2"},
      {"europe-west3-storage.googleapis.com", "gcp:europe-west3"},
      {"b.storage.googleapis.com", ""},
      {"storage.eu.rep.googleapis.com", ""},
      {"a.blob.core.windows.net", ""},
      {"a.r2.cloudflarestorage.com", ""},
  };
  for (const auto& [name, region] : kRegions)
    EXPECT_EQ(RecogniseBucket(name).value_or(BucketEndpoint{"none"}).region, region) << name;
  for (const char* name : {"x.eu-west-1.elb.amazonaws.com", "s3.eu-west-1.amazonaws.com.example",
                           "www.googleapis.com"}) {
    EXPECT_FALSE(RecogniseBucket(name)) << name;
  }
}

TEST(NamedOrigins, ABucketIsWhereItsNameSaysWhateverItsAddress) {
  NamedOrigin bucket = Named({{"b.s3.ap-southeast-1.amazonaws.com"}});
  bucket.resolved[bucket.registration.members[0].name] = {Ip("198.18.0.1")};
  Scenario scenario = Scenario().Probe("198.18.0.1", kNearIad);
  EXPECT_EQ(bucket.registration.host_header, "b.s3.ap-southeast-1.amazonaws.com");
  EXPECT_EQ(Choice(scenario, bucket), "bucket SIN NRT");
  scenario.hints = "shop,www.shop.example,aws,eu-central-1\n";
  EXPECT_THAT(Choice(scenario, bucket), testing::StartsWith("hint FRA"));
}

TEST(NamedOrigins, APoolGetsTheBestByWeight) {
  const Scenario scenario = Scenario().Probe("192.0.2.1", kNearIad).Probe("192.0.2.2", kNearFra);
  EXPECT_EQ(Choice(scenario, Named({{"192.0.2.1", 0, 3}, {"192.0.2.2", 0, 1}})), "pool IAD ORD");
  EXPECT_EQ(Choice(scenario, Named({{"192.0.2.1", 0, 1}, {"192.0.2.2", 0, 3}})), "pool FRA IAD");
}

TEST(NamedOrigins, APoolMayGetAPopThatIsNoMembersBest) {
  const Scenario scenario = Scenario()
                                .Probe("192.0.2.1", "IAD=30 FRA=150 ORD=40")
                                .Probe("192.0.2.2", "IAD=150 FRA=60 ORD=70");
  EXPECT_THAT(Choice(scenario, Named({{"192.0.2.1"}, {"192.0.2.2"}})),
              testing::StartsWith("pool ORD"));
}

TEST(NamedOrigins, AMemberWithNoProbesCountsByItsRangeOrNotAtAll) {
  const Scenario scenario = Scenario().Probe("192.0.2.1", kNearIad);
  EXPECT_THAT(Choice(scenario, Named({{"192.0.2.1"}, {"198.18.128.1", 0, 5}})),
              testing::StartsWith("pool SIN"));
  EXPECT_EQ(Choice(scenario, Named({{"192.0.2.1"}, {"192.0.2.99", 0, 5}})), "probe IAD ORD");
}

TEST(NamedOrigins, APoolThatIsMostlyAnycastIsSpreadUntilItHasAHint) {
  Scenario scenario = Scenario().Probe("192.0.2.1", kNearIad).Probe("192.0.2.9", kAnycast);
  const NamedOrigin pool = Named({{"192.0.2.1"}, {"192.0.2.9", 0, 5}});
  EXPECT_THAT(Choice(scenario, pool), testing::StartsWith("spread"));
  scenario.hints = "shop,192.0.2.9,aws,ap-southeast-1\n";
  EXPECT_THAT(Choice(scenario, pool), testing::StartsWith("pool SIN"));
}

TEST(NamedOrigins, ANameWithBothFamiliesNeedsNoIpv6) {
  const Scenario scenario = Scenario().Probe("192.0.2.1", "NRT=1 SIN=70");
  NamedOrigin origin = Named({{"back.example"}});
  origin.resolved["back.example"] = {Ip("192.0.2.1"), Ip("3fff::1")};
  EXPECT_EQ(Choice(scenario, origin), "probe NRT SIN");
  origin.resolved["back.example"] = {Ip("3fff::1")};
  EXPECT_THAT(Choice(scenario, origin), testing::Not(testing::HasSubstr("NRT")));
}

TEST(NamedOrigins, ANewAddressKeepsTheUpperTierUntilSomethingShowsAMove) {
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

TEST(NamedOrigins, RapidChangesOfAddressDoNotForgetTheMeasuredOne) {
  const Plan plan = Scenario().Probe("192.0.2.1", kNearIad).Build();
  NamedOrigin origin = Named({{"192.0.2.1"}});
  for (int last = 2; last < 50; ++last) {
    NamedOrigin next = Named({{absl::StrCat("192.0.2.", last)}});
    RememberFormerAddresses(origin, plan.measurements(), next);
    origin = next;
  }
  EXPECT_THAT(origin.former, testing::ElementsAre(Ip("192.0.2.1")));
}

TEST(Purges, NeverReuseAGenerationAndStayBounded) {
  Purges purges;
  uint64_t newest = 0;
  for (size_t i = 0; i < 2 * Purges::kMaxUrls; ++i) {
    const std::string target = absl::StrCat("/", i);
    purges.PurgeUrl(target, absl::FromUnixSeconds(i % 2 == 0 ? 5000 : 10));
    const uint64_t generation = purges.urls.contains(target) ? purges.urls[target] : purges.all;
    ASSERT_GT(generation, std::exchange(newest, generation));
    ASSERT_LE(purges.urls.size(), Purges::kMaxUrls);
  }
}

TEST(Cutover, RaisingThePercentageTakesNoHostnameBack) {
  int enabled = 0;
  for (int i = 0; i < 2000; ++i) {
    const OriginId id = {.hostname = absl::StrCat("www.site", i, ".example")};
    const bool early = Cutover{.percent = 10}.Enables(id, "FRA");
    enabled += early ? 1 : 0;
    EXPECT_TRUE(!early || Cutover{.percent = 11}.Enables(id, "SIN"));
    EXPECT_FALSE(Cutover{.percent = 0}.Enables(id, "FRA"));
  }
  EXPECT_NEAR(enabled, 200, 50);
}

TEST(Cutover, TheNarrowestParentRuleWins) {
  const OriginId id = Named({{"192.0.2.1"}}).id();
  Cutover cutover;
  int rank = 0;
  for (const ParentScope& scope : std::vector<ParentScope>{
           {}, {.edge = "fra"}, {"", id.zone}, {"", id.zone, "fra"}, {kHost}, {kHost, {}, "fra"}}) {
    cutover.parents[scope] = {absl::StrCat(++rank)};
    EXPECT_EQ(cutover.ParentsOf(id, "FRA").primary, absl::StrCat(rank));
  }
  EXPECT_EQ(cutover.ParentsOf(id, "SIN").primary, "5");
}

// 300 synthetic PoPs on a grid, with two nodes each, and 600 origins.
class LargeFleet : public testing::Test {
 protected:
  static Plan Build(Scenario scenario = {}) {
    scenario.pops = "pop,latitude,longitude\n";
    for (int i = 0; i < 300; ++i)
      absl::StrAppend(&scenario.pops, "p", i, ",", i / 30 * 10 - 40, ",", i % 30 * 12 - 174, "\n");
    scenario.direct = [](Overrides& overrides, const Inventory& pops) {
      Deployment deployment;
      for (uint32_t i = 0; i < 600; ++i)
        deployment.nodes[absl::StrCat("n", i)] = {absl::StrCat("n", i), pops[i / 2].name,
                                                  IpAddress::V4(0x0A000000 + i)};
      overrides.deployment = std::make_shared<Deployment>(deployment);
      std::vector<NamedOrigin> origins;
      for (uint32_t i = 0; i < 600; ++i)
        origins.push_back(Named({{Address(i).ToString()}}, absl::StrCat("h", i, ".example")));
      overrides.origins.SetZone({}, origins);
    };
    return scenario.Build();
  }

  static IpAddress Address(uint32_t number) { return IpAddress::V4(0xC6130000 + number); }
};

TEST_F(LargeFleet, SixteenWellSeparatedPopsProbeEachOriginAndAllTakeAShare) {
  const Plan plan = Build();
  const Assigner assigner(plan);
  std::map<PopId, int> shares;
  for (uint32_t i = 0; i < 600; ++i) {
    const std::vector<PopId> probers = assigner.ProbersOf(Address(i), {});
    ASSERT_EQ(probers.size(), 16);
    for (const PopId pop : probers) ++shares[pop];
    // Wherever the origin is, a checkpoint is within reach.
    const Location& place = *plan.pops()[i / 2].location;
    EXPECT_TRUE(std::ranges::any_of(
        probers, [&](PopId pop) { return place.KmTo(*plan.pops()[pop].location) < 7000; }));
  }
  EXPECT_EQ(shares.size(), 300);
  for (const auto& [pop, share] : shares) EXPECT_LT(share, 150);
}

TEST_F(LargeFleet, TheLikelyWinnersProbeToo) {
  const Plan plan = Build(Scenario().Probe("198.19.0.0", "p135=20 p15=80"));
  std::vector<string_view> names = Names(Assigner(plan).ProbersOf(Address(0), {}), plan.pops());
  EXPECT_THAT(names, testing::IsSupersetOf({"p135", "p15", "p134", "p136", "p105", "p165"}));
  EXPECT_LE(names.size(), 24);
}

TEST_F(LargeFleet, APopsNodesShareItsTargets) {
  const Plan plan = Build();
  const Assigner assigner(plan);
  std::vector<IpAddress> assigned;
  size_t peers = 0;
  for (const char* name : {"n0", "n1"}) {
    const Assignment assignment = assigner.For(plan.deployment().nodes.at(name));
    EXPECT_THAT(assignment.addresses, testing::Not(testing::IsEmpty()));
    for (const Assignment::Address& target : assignment.addresses)
      assigned.push_back(target.address);
    peers += assignment.peers.size();
  }
  std::vector<IpAddress> expected;
  for (uint32_t i = 0; i < 600; ++i) {
    if (assigner.ProbersOf(Address(i), {}).front() == 0) expected.push_back(Address(i));
  }
  EXPECT_THAT(assigned, testing::UnorderedElementsAreArray(expected));
  EXPECT_THAT(peers, testing::AllOf(testing::Ge(15), testing::Le(28)));
}

}  // namespace
}  // namespace uptier
