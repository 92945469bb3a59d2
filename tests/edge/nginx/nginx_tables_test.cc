#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "edge/nginx/nginx.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string NginxTablesOf(string_view fields) {
  return NginxTables(ViewFrom(SiteText("shop", fields)), {});
}

// Returns the map that sets $uptier_VARIABLE.
std::string NginxMap(const std::string& variable, string_view fields) {
  const std::string text = NginxTablesOf(fields);
  const size_t start = text.find("$uptier_" + variable + " {");
  return text.substr(start, text.find("\n}", start) - start);
}

TEST(NginxTables, MapASiteToItsHopsAndItsOrigin) {
  for (const auto& [variable, value] : {std::pair("primary", "sin"),
                                        {"fallback", "hkg"},
                                        {"origin", "https://shop.example.origin.uptier"},
                                        {"sni", "b.example"},
                                        {"site_purge", "7"}}) {
    EXPECT_THAT(NginxMap(variable, "via: ['SIN', 'HKG'] sni: 'b.example' generation: 7"),
                EndsWith(absl::StrCat("\"shop.example\" \"", value, "\";")));
  }
}

TEST(NginxTables, HaveAnUpstreamOnlyForAPopThatASiteUses) {
  EXPECT_THAT(NginxTablesOf("via: 'SIN'"),
              AllOf(HasSubstr("upstream sin.pop.uptier"), HasSubstr("server 198.51.100.2:7443"),
                    Not(HasSubstr("hkg"))));
}

TEST(NginxTables, ADollarSignInAPathIsNotAVariable) {
  EXPECT_THAT(NginxMap("bypass_paths", "bypass: '/$host'"), HasSubstr("|/${uptier_dollar}host|"));
}

TEST(NginxTables, LongPurgedUrlsWithTheSameEndsTakeTheNewerGeneration) {
  const std::string end(30, 'x');
  EXPECT_THAT(NginxMap("own_purge",
                       absl::StrCat("purged_urls { path: '/", end, "a", end, "' generation: 9 } ",
                                    "purged_urls { path: '/", end, "b", end, "' generation: 8 }")),
              EndsWith("site_purge;\n    \"1 /" + std::string(37, 'x') + "\" 9;"));
}

TEST(NginxKeys, AKeyThatWouldOverflowAHashBucketIsARegularExpression) {
  NginxKeys key;
  EXPECT_THAT(key(std::string(46, 'a')), StartsWith("\"a"));
  EXPECT_THAT(key(std::string(47, 'a')), StartsWith("\"~*^\\Qa"));
  for (int i = 0; i < 2000; ++i) key("same");
  EXPECT_EQ(key("same"), R"("~*^\Qsame\E$")");
}

}  // namespace
}  // namespace uptier::edge
