#include <regex>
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
                                        {"sni", "b.example"}}) {
    EXPECT_THAT(NginxMap(variable, "via: ['SIN', 'HKG'] sni: 'b.example'"),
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

TEST(NginxTables, BindOnlyToAnAddressOfTheOriginsFamily) {
  const auto tables = [](string_view servers) {
    return NginxTables(ViewFrom(SiteText("shop", servers)), {.bind_address = "198.51.100.1"});
  };
  const std::string v6 = "servers { ip: '2001:db8::1' port: 80 weight: 1 } ";
  EXPECT_THAT(tables(v6), AllOf(HasSubstr("2001:db8::1"), HasSubstr("\"shop.example\" \"::\";")));
  EXPECT_THAT(tables(v6 + "servers { ip: '192.0.2.1' port: 80 weight: 1 }"),
              AllOf(Not(HasSubstr("2001:db8::1")), Not(HasSubstr("\"::\""))));
}

TEST(NginxTables, AnUploadLimitMatchesExactlyTheGreaterLengths) {
  for (const int limit : {1, 9, 10, 99, 190, 909}) {
    const std::string map = NginxMap("over_limit", absl::StrCat("max_upload_bytes: ", limit));
    const size_t start = map.find('~') + 1;
    const std::regex pattern(map.substr(start, map.rfind('"') - start));
    for (int length = 0; length < 1200; ++length)
      ASSERT_EQ(std::regex_search(absl::StrCat(limit, " ", length), pattern), length > limit)
          << length;
  }
}

}  // namespace
}  // namespace uptier::edge
