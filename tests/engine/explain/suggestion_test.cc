#include "engine/explain/suggestion.h"

#include <string>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

TEST(Suggester, FollowsEachZonesOwnTimings) {
  const Plan plan =
      WithTimings(kBackendInVirginia, "blog", WithTimings(kBackendInSingapore)).Build();
  const Suggester suggester(plan.measurements(), {});
  const auto suggested = [&](const char* zone) {
    return std::string(plan.catalogue().NameOf(
        suggester.For(Ip(kTimedFrontDoor), Zone::Parse(zone).value()).region));
  };
  EXPECT_THAT(suggested("shop"), testing::StartsWith("aws:ap-southeast-1"));
  EXPECT_THAT(suggested("blog"), testing::StartsWith("aws:us-east-1"));
  EXPECT_EQ(suggested("news"), "");
}

TEST(Suggester, TakesARangeAsEvidenceButNeverAHint) {
  const Plan plan = Scenario{.hints = "shop,192.0.2.1,aws,us-east-1\n"}.Build();
  const Suggester suggester(plan.measurements(), {});
  EXPECT_EQ(suggester.For(Ip("198.18.0.1"), ShopZone()).evidence, SuggestionEvidence::kListed);
  EXPECT_EQ(suggester.For(Ip("192.0.2.1"), ShopZone()).evidence, SuggestionEvidence::kNone);
}

TEST(Suggester, PutsAFrontDoorWithItsSiblingsOnlyIfTheyAllAgree) {
  const Plan plan = Scenario().Build();
  const auto beside = [&](const char* sibling) {
    const IpAddress siblings[] = {Ip("198.18.0.1"), Ip(sibling)};
    return plan.catalogue().NameOf(
        Suggester(plan.measurements(), siblings).For(Ip("203.0.113.1"), ShopZone()).region);
  };
  EXPECT_EQ(beside("198.18.0.2"), "aws:us-east-1");
  EXPECT_EQ(beside("198.18.128.1"), "");
}

}  // namespace
}  // namespace uptier
