#include "proto/convert/convert.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Convert, AnOriginHasARouteOnlyForAnEdge) {
  const Plan plan = Scenario().Probe("198.18.0.1", kNearIad).Build();
  const Decision decision = plan.Decide({Ip("198.18.0.1"), ShopZone()});
  EXPECT_EQ(ToProto(decision, plan, kNoPop).ShortDebugString(),
            R"(id: "shop/198.18.0.1" zone: "shop" ip: "198.18.0.1" anycast: "no" sites: 1 )"
            R"(region: "aws:us-east-1" basis: "probe" primary: "IAD" fallback: "ORD")");
  EXPECT_THAT(ToProto(decision, plan, plan.pops().Find("ORD")).route(),
              ElementsAre("IAD", "origin"));
}

TEST(Convert, AWatchEntryHasNoEvidenceAndTheDefaultEntryNoAddress) {
  const Plan plan = Scenario().Probe("192.0.2.1", kFromEverywhere).Build();
  const OriginId id = {Ip("192.0.2.1")};
  EXPECT_THAT(ToProto(plan.Decide(id), plan, kNoPop).evidence().pops(), ElementsAre("ORD", "SIN"));
  EXPECT_FALSE(EntryToProto(id, plan, 0).has_evidence());
  EXPECT_EQ(EntryToProto(id, plan, 0).ip(), "192.0.2.1");
  EXPECT_EQ(EntryToProto({AnyAddress()}, plan, 0).ip(), "");
}

TEST(Convert, AnExplanationHasTheRegionAndNoCostForAPopThatGotNoAnswer) {
  const Plan plan = Scenario().Probe("198.18.0.1", "FRA= SIN=").Build();
  const v1::ExplainResponse message = ToProto(Explain(plan, {Ip("198.18.0.1")}), plan, kNoPop);
  EXPECT_EQ(message.prefix(), "198.18.0.0/17");
  EXPECT_EQ(message.region().primary(), "IAD");
  EXPECT_NEAR(message.region().place().latitude(), 39, 1);
  ASSERT_EQ(message.standings_size(), 2);
  EXPECT_EQ(message.standings(0).loss(), 1);
  EXPECT_EQ(message.standings(0).cost_ms(), 0);
}

TEST(Convert, JsonHasDefaultValuesAndTheProtoFilesNames) {
  EXPECT_THAT(MessageToJson(HintToProto({Ip("192.0.2.1")}, "aws:us-east-1")),
              AllOf(HasSubstr(R"("zone":"")"), HasSubstr(R"("origin_ip":"192.0.2.1")"),
                    HasSubstr(R"("vendor":"aws","region":"us-east-1")")));
}

TEST(Convert, ATimeIsRoundedDownToTheSecond) {
  EXPECT_EQ(FromProto(ToProto(absl::FromUnixMillis(5999))), absl::FromUnixSeconds(5));
}

}  // namespace
}  // namespace uptier
