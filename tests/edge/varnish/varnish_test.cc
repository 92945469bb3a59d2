#include "edge/varnish/varnish.h"

#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(RenderVarnish, WarnsOfAnHttpsOriginUnlessNginxIsBesideIt) {
  const View view = ViewFrom(SiteText("shop", "sni: 'shop.example'"));
  Warnings warnings;
  const Rendering beside = RenderVarnish(view, {.cache = "varnish+nginx"}, warnings);
  EXPECT_THAT(warnings.Lines(), IsEmpty());
  EXPECT_THAT(beside.files.at(0).text, HasSubstr("uptier_version_" + beside.version));
  RenderVarnish(view, {.cache = "varnish"}, warnings);
  EXPECT_THAT(warnings.Lines(), Contains(HasSubstr("shop.example has an HTTPS origin")));
}

TEST(RenderVarnish, SetsTheForwardingHeadersOnlyForWholeSites) {
  const auto text = [](const char* mode) {
    Warnings warnings;
    return RenderVarnish(ViewFrom(""), {"varnish", mode}, warnings).files.at(0).text;
  };
  EXPECT_THAT(text("sites"), HasSubstr("set req.http.X-Forwarded-Host"));
  EXPECT_THAT(text("routing"), Not(HasSubstr("set req.http.X-Forwarded-Host")));
}

TEST(RenderVarnish, ImportsTheVmodOnlyIfTheNodeHasIt) {
  const auto text = [](const View& view, const char* cache) {
    Warnings warnings;
    return RenderVarnish(view, {.cache = cache}, warnings).files.at(0).text;
  };
  const View with_module = {.table_folder = "/state"};
  EXPECT_THAT(text(ViewFrom(""), "varnish"), Not(HasSubstr("import uptier;")));
  EXPECT_THAT(text(with_module, "varnish"),
              AllOf(HasSubstr("import uptier;"), HasSubstr(R"(state = """/state""")"),
                    HasSubstr(R"(router = "")"), Not(HasSubstr("uptier_find_site"))));
  EXPECT_THAT(text(with_module, "varnish+nginx"), HasSubstr(R"(router = "127.74.0.1:7410")"));
}

}  // namespace
}  // namespace uptier::edge
