#include <string>

#include "absl/strings/str_cat.h"
#include "edge/varnish/varnish.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string VarnishTablesOf(string_view fields, const char* cache = "varnish") {
  return VarnishTables(ViewFrom(SiteText("shop", fields)), {.cache = cache});
}

TEST(VarnishTables, HoldASitesHopsAndItsOrigin) {
  EXPECT_THAT(
      VarnishTablesOf("via: ['SIN', 'HKG'] servers { ip: '192.0.2.1' port: 81 weight: 1 }"),
      AllOf(HasSubstr("Uptier-Via = \"sin hkg\""), HasSubstr("ident = \"198.51.100.2:7443\""),
            HasSubstr(R"(uptier_origin_0 { .host = "192.0.2.1"; .port = "81";)")));
  EXPECT_THAT(VarnishTablesOf(""), HasSubstr("backend uptier_origin_0 none;"));
}

TEST(VarnishTables, BesideNginxTrustOnlyTheGateAndHaveNoBackends) {
  EXPECT_THAT(VarnishTablesOf("via: 'SIN'", "varnish+nginx"),
              AllOf(HasSubstr("\"127.74.0.1\";"), Not(HasSubstr("198.51.100.")),
                    Not(HasSubstr("backend"))));
}

TEST(VarnishTables, LeaveTheRoutingOfAnHttpsOriginToTheOperatorButStillPurgeIt) {
  EXPECT_THAT(VarnishTablesOf("via: 'SIN' sni: 'shop.example' generation: 7"),
              AllOf(HasSubstr("Uptier-Generation = \"7\""), Not(HasSubstr("Uptier-Via = "))));
}

TEST(VarnishTables, ManySitesAreFoundByABinarySearchThatHasEachOnce) {
  std::string sites;
  for (int i = 100; i < 200; ++i) sites += SiteText(absl::StrCat("s", i), "");
  const std::string text = VarnishTables(ViewFrom(sites), {.cache = "varnish+nginx"});
  EXPECT_THAT(text, HasSubstr(R"(< "s150.example") { call uptier_find_site_0_50; })"));
  for (int i = 100; i < 200; ++i) {
    const std::string comparison = absl::StrCat("== \"s", i, ".example\"");
    EXPECT_THAT(text, HasSubstr(comparison));
    EXPECT_EQ(text.find(comparison), text.rfind(comparison));
  }
}

}  // namespace
}  // namespace uptier::edge
