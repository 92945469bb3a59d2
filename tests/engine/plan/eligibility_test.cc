#include "engine/plan/eligibility.h"

#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class EligibilityTest : public testing::Test {
 protected:
  const Inventory pops{{{.name = "A"},
                        {.name = "B", .ipv6 = false},
                        {.name = "C", .tier = 3},
                        {.name = "D", .contour = "isle"},
                        {.name = "E"}}};
  const std::vector<Ineligibility> known = {{}, {}, {}, {}, Ineligibility::kDown};
  const Eligibility general{pops, kHomeContour, known};
};

TEST_F(EligibilityTest, SaysWhyAPopCannotServeAnyOrigin) {
  EXPECT_TRUE(general.Allows(0));
  EXPECT_EQ(general.WhyIneligible(2), Ineligibility::kTier3);
  EXPECT_EQ(general.WhyIneligible(3), Ineligibility::kOtherContour);
  EXPECT_EQ(general.WhyIneligible(4), Ineligibility::kDown);
}

TEST_F(EligibilityTest, NarrowsByAddressFamilyAndByOutages) {
  const PopId out[] = {0};
  const Eligibility narrowed = general.Without(out).For(Ip("2001:db8::1"), {});
  EXPECT_EQ(narrowed.WhyIneligible(0), Ineligibility::kOut);
  EXPECT_EQ(narrowed.WhyIneligible(1), Ineligibility::kNoIpv6);
  EXPECT_TRUE(general.For(Ip("192.0.2.1"), {}).Allows(1));
}

TEST_F(EligibilityTest, LostProbesCountOnlyIfAnotherPopGotAnAnswer) {
  std::vector<ProbeSummary> summaries = {{.pop = 0, .loss = 1}, {.pop = 1, .loss = 1}};
  EXPECT_TRUE(general.For(Ip("192.0.2.1"), summaries).Allows(0));
  summaries[1] = {.pop = 1, .least_ms = 5};
  EXPECT_EQ(general.For(Ip("192.0.2.1"), summaries).WhyIneligible(0), Ineligibility::kNoAnswer);
}

}  // namespace
}  // namespace uptier
