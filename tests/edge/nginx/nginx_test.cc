#include "edge/nginx/nginx.h"

#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(RenderNginx, OnlyTheFirstFileChangesWithThePlan) {
  const Rendering one = RenderNginx(ViewFrom(SiteText("shop", "via: 'SIN'")), {});
  const Rendering other = RenderNginx(ViewFrom(SiteText("shop", "via: 'HKG'")), {});
  EXPECT_NE(one.version, other.version);
  ASSERT_EQ(one.files.size(), 4);
  EXPECT_THAT(one.files[0].text, HasSubstr("uptier_version " + one.version));
  for (const int i : {1, 2, 3}) EXPECT_EQ(one.files[i].text, other.files[i].text);
}

TEST(RenderNginx, HasABlockThatCachesOnlyForWholeSitesWithNoVarnish) {
  const View view = ViewFrom(SiteText("shop", ""));
  const auto text = [&](const RenderSettings& settings) {
    return RenderNginx(view, settings).files.at(0).text;
  };
  EXPECT_THAT(text({.mode = "sites"}), HasSubstr("server_name \"shop.example\";"));
  EXPECT_THAT(text({}), Not(HasSubstr(" server_name ")));
  EXPECT_THAT(text({"varnish+nginx", "sites"}), Not(HasSubstr(" server_name ")));
}

}  // namespace
}  // namespace uptier::edge
