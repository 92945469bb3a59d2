#include "model/cutover.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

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
  const OriginId id = {.zone = ShopZone(), .hostname = kShopHostname};
  Cutover cutover;
  int rank = 0;
  for (const ParentScope& scope : std::vector<ParentScope>{{},
                                                           {.edge = "fra"},
                                                           {"", id.zone},
                                                           {"", id.zone, "fra"},
                                                           {kShopHostname},
                                                           {kShopHostname, {}, "fra"}}) {
    cutover.parents[scope] = {absl::StrCat(++rank)};
    EXPECT_EQ(cutover.ParentsOf(id, "FRA").primary, absl::StrCat(rank));
  }
  EXPECT_EQ(cutover.ParentsOf(id, "SIN").primary, "5");
}

TEST(Cutover, OffWinsOverOnAndEitherOverThePercentage) {
  const OriginId id = {.zone = ShopZone(), .hostname = kShopHostname};
  Cutover cutover = {.pops = {{"fra", true}, {"sin", false}}, .percent = 0};
  EXPECT_TRUE(cutover.Enables(id, "FRA"));
  EXPECT_FALSE(cutover.Enables(id, "IAD"));
  cutover.zones[id.zone] = true;
  EXPECT_TRUE(cutover.Enables(id, "IAD"));
  EXPECT_FALSE(cutover.Enables(id, "SIN"));
  cutover.zones[id.zone] = false;
  EXPECT_FALSE(cutover.Enables(id, "FRA"));
}

}  // namespace
}  // namespace uptier
