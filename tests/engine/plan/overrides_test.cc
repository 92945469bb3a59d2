#include "engine/plan/overrides.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TEST(Overrides, ListsEachZoneWithAHintAnOriginOrASetting) {
  Overrides overrides = Scenario{.hints = "blog,192.0.2.1,aws,us-east-1\n"}.Build().overrides();
  overrides.origins.Put(ShopOrigin({{"192.0.2.1"}}));
  overrides.zone_settings.Set(Zone::Parse("news").value(), {.tiered_caching = false});
  std::vector<std::string> names;
  for (const Zone& zone : overrides.Zones()) names.push_back(zone.name());
  EXPECT_THAT(names, ElementsAre("blog", "news", "shop"));
}

}  // namespace
}  // namespace uptier
