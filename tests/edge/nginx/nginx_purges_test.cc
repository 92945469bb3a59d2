#include <string>

#include "absl/strings/str_split.h"
#include "edge/nginx/nginx.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string PurgeMapsOf(const Purges& purges) {
  return NginxPurges({.sites = {{.hostname = "shop.example", .purges = purges}}});
}

TEST(NginxPurges, PathsWithTheSameEndsKeepTheirOwnGenerations) {
  const std::string end(30, 'x');
  const std::string a = "/" + end + "a" + end;
  const std::string b = "/" + end + "b" + end;
  EXPECT_THAT(
      PurgeMapsOf({7, {{a, 9}, {b, 8}}}),
      AllOf(HasSubstr("\"shop.example\" \"7\";"), HasSubstr(a + "\\t9\\t" + b + "\\t8\\t\";")));
}

TEST(NginxPurges, DecodedTextIsNeverSyntax) {
  EXPECT_THAT(
      PurgeMapsOf({0, {{"/%22;$host%7Bversion%7D", 9}}}),
      AllOf(HasSubstr(R"(/\x22\x3b\x24host\x7bversion\x7d\z" 9;)"), Not(HasSubstr("$host"))));
}

TEST(NginxPurges, NoLineIsTooLongForNginx) {
  Purges purges = {0, {{"/" + std::string(2047, '$'), 1}}};
  for (int i = 0; i < 999; ++i)
    purges.urls[absl::StrCat("/media/catalog/", i, "/images/product_large_main.jpg")] =
        1'800'000'000;
  const std::string maps = PurgeMapsOf(purges);
  for (const string_view line : absl::StrSplit(maps, '\n')) EXPECT_LT(line.size(), 4096);
}

}  // namespace
}  // namespace uptier::edge
