#include "proto/convert/origins.h"

#include "proto/convert/model/address_rules.h"
#include "proto/convert/model/message_fields.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

v1::Site SiteAt(string_view edge, const NamedOrigin& origin) {
  const Plan plan = PlanWithOrigin(Scenario().Probe("192.0.2.1", kNearIad).Build(), origin);
  return SiteToProto(origin, plan, plan.pops().Find(edge));
}

TEST(Origins, EveryFieldOfARegistrationSurvivesARoundTrip) {
  const Registration registration = {
      ShopZone(),
      "a.example",
      {{"192.0.2.1", 81, 2, kStandbyGroup}, {"b.example", 82, 3, {"isle"}}},
      "https",
      "host.example",
      "sni.example",
      "aws:us-east-1",
      "/probe",
      {"/api"},
      "none",
      true,
      90,
      1000,
      "/bucket",
      true};
  EXPECT_EQ(FromProto(ToProto(registration)).value(), registration);
}

TEST(Origins, ASiteHasItsEdgesHopsAndSaysWhetherTheEdgeIsAnUpperTier) {
  const NamedOrigin origin = ShopOrigin({{"192.0.2.1"}});
  EXPECT_THAT(SiteAt("SIN", origin).via(), ElementsAre("IAD", "ORD"));
  EXPECT_FALSE(SiteAt("SIN", origin).upper_tier());
  EXPECT_THAT(SiteAt("ORD", origin).via(), ElementsAre("IAD"));
  EXPECT_TRUE(SiteAt("ORD", origin).upper_tier());
}

TEST(Origins, APopWithoutIpv6GetsNoSuchServerButTheSameFingerprint) {
  const NamedOrigin origin = ShopOrigin({{"192.0.2.1"}, {"2001:db8::1"}});
  EXPECT_EQ(SiteAt("SIN", origin).servers_size(), 2);
  EXPECT_EQ(SiteAt("NRT", origin).servers_size(), 1);
  EXPECT_EQ(SiteAt("NRT", origin).terms(), SiteAt("SIN", origin).terms());
}

TEST(Origins, TheFingerprintFollowsTheServersAndNotThePurges) {
  NamedOrigin origin = ShopOrigin({{"192.0.2.1"}, {"192.0.2.2", 0, 1, kStandbyGroup}});
  const uint32_t fingerprint = SiteAt("SIN", origin).terms();
  origin.purges = {7, {{"/a", 8}}};
  const v1::Site purged = SiteAt("SIN", origin);
  EXPECT_EQ(purged.terms(), fingerprint);
  EXPECT_EQ(purged.generation(), 7);
  EXPECT_EQ(purged.purged_urls_size(), 1);
  origin.on_standby = true;
  EXPECT_NE(SiteAt("SIN", origin).terms(), fingerprint);
}

TEST(Origins, ASealedContourIsToldNoServerOutsideIt) {
  const NamedOrigin origin = ShopOrigin({{"192.0.2.1"}});
  const Plan plan = PlanWithDeployment(
      PlanWithOrigin(Scenario{.pops = "pop,lat,lon,contour\nAKL,,,isle\nFRA,,\n"}.Build(), origin),
      {.sealed_contours = {"isle"}});
  const v1::Site inside = SiteToProto(origin, plan, plan.pops().Find("AKL"));
  EXPECT_TRUE(inside.refused());
  EXPECT_THAT(inside.servers(), IsEmpty());
  EXPECT_FALSE(SiteToProto(origin, plan, plan.pops().Find("FRA")).refused());
}

TEST(Origins, TheFleetsFingerprintFollowsAnOutageAndNotAProbe) {
  const auto fingerprint = [](const Plan& plan) { return FleetToProto(plan, 0).orders(); };
  const Plan plan = Scenario().Build();
  EXPECT_EQ(fingerprint(Scenario().Probe("192.0.2.1", kNearIad).Build()), fingerprint(plan));
  EXPECT_NE(fingerprint(PlanWithHealth(plan, {.pops = {{"iad", Outage::kDown}}})),
            fingerprint(plan));
}

TEST(Origins, TheFleetCarriesItsNodesAndAGuardThatAnAgentCanRebuild) {
  const Node node = {"fra-1", "FRA", Ip("192.0.2.1"), 81, 2, true};
  const Deployment deployment = {.nodes = {{node.name, node}},
                                 .allowed_ranges = {IpPrefix::Parse("10.9.0.0/16").value()}};
  v1::Fleet fleet = FleetToProto(PlanWithDeployment(Scenario().Build(), deployment), 0);
  ASSERT_EQ(fleet.nodes_size(), 1);
  EXPECT_EQ(ReadNodeFields(fleet.nodes(0)).value(), node);
  const AddressGuard guard = FromProto(fleet.address_rules()).value();
  EXPECT_TRUE(guard.Allows(Ip("10.9.0.1")));
  EXPECT_FALSE(guard.Allows(node.address));
  fleet.mutable_address_rules()->add_own("not a prefix");
  EXPECT_TRUE(absl::IsInvalidArgument(FromProto(fleet.address_rules()).status()));
}

TEST(Origins, AnAgentThatPredatesASettingGetsNoServersToMisuse) {
  NamedOrigin origin = ShopOrigin({{"192.0.2.1"}});
  const uint32_t unprefixed = SiteAt("IAD", origin).terms();
  origin.registration.path_prefix = "/bucket";
  origin.registration.upper_tiers_only = true;
  const v1::Site upper = SiteAt("IAD", origin);
  const v1::Site edge = SiteAt("SIN", origin);
  EXPECT_EQ(upper.servers_size() + edge.servers_size() + edge.prefixed_servers_size(), 0);
  EXPECT_EQ(upper.prefixed_servers_size(), 1);
  EXPECT_TRUE(edge.relayed() && !upper.relayed());
  EXPECT_EQ(edge.terms(), upper.terms());
  EXPECT_NE(edge.terms(), unprefixed);
}

}  // namespace
}  // namespace uptier
