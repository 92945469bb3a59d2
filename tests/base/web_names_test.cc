#include "base/web_names.h"

#include <set>
#include <string>
#include <vector>
#include "absl/strings/match.h"

#include "absl/strings/match.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ParseHostname, GivesOneForm) {
  EXPECT_EQ(ParseHostname("WWW.Shop.Example.").value(), "www.shop.example");
  EXPECT_EQ(ParseHostname("1.2.3.cdn.example").value(), "1.2.3.cdn.example");
}

TEST(ParseHostname, RefusesWhatIsNoHostname) {
  for (const std::string& text : std::vector<std::string>{
           "", "localhost", "a..example", "-a.example", "a b.example", "a.example;", "a\".example",
           "$host.example", "a.example:80", "192.0.2.1", "192.0.2.x", "0x7f.1", "a.example\n",
           "bücher.example", std::string(64, 'a') + ".example"}) {
    EXPECT_FALSE(ParseHostname(text).ok()) << text;
  }
}

TEST(ParseSiteName, TakesAWildcardOnlyAsTheFirstOfThreeLabelsOrMore) {
  EXPECT_EQ(ParseSiteName("*.Shop.Example.").value(), "*.shop.example");
  EXPECT_EQ(ParseSiteName("Shop.Example").value(), "shop.example");
  EXPECT_ERROR(ParseHostname("*.shop.example"), "wildcard");
  for (const char* text : {"*", "*.", "*.example", "*a.b.example", "a.*.example", "*.*.a.example",
                           "*..a.example", "*.192.0.2.1", "*.a b.example"}) {
    EXPECT_FALSE(ParseSiteName(text).ok()) << text;
  }
}

TEST(WildcardsOver, ListsTheMostSpecificFirst) {
  EXPECT_THAT(WildcardsOver("a.b.c.example"), testing::ElementsAre("*.b.c.example", "*.c.example"));
  EXPECT_THAT(WildcardsOver("*.b.c.example"), testing::ElementsAre("*.c.example"));
  for (const char* name : {"c.example", "*.c.example", "example", ""})
    EXPECT_THAT(WildcardsOver(name), testing::IsEmpty());
}

TEST(CheckSentPath, PassesNoByteThatEndsAStringInNginxOrVcl) {
  for (int byte = 0; byte < 256; ++byte) {
    if (!CheckSentPath(std::string{'/', static_cast<char>(byte)}).ok()) continue;
    EXPECT_TRUE(byte > ' ' && byte < 127) << byte;
    EXPECT_FALSE(absl::StrContains("\"\\{}#", static_cast<char>(byte))) << byte;
  }
}

TEST(Url, KeepsOnlyWhatACacheKeyHas) {
  for (const auto& [text, path] : {std::pair("HTTPS://A.example:8443/P?q#f", "/P"),
                                   {"a.example", "/"},
                                   {"a.example?q {", "/"}}) {
    EXPECT_EQ(Url::Parse(text).value().hostname, "a.example");
    EXPECT_EQ(Url::Parse(text).value().path, path);
  }
}

TEST(DnsLabel, IsPlainAndDistinct) {
  EXPECT_EQ(DnsLabel("FRA-2"), "fra-2");
  std::set<std::string> labels;
  for (const char* name : {"sao paulo", "São Paulo", "sao_paulo", "sao-paulo", "東京", "大阪"}) {
    EXPECT_THAT(DnsLabel(name), testing::MatchesRegex("[a-z0-9][a-z0-9-]*"));
    EXPECT_TRUE(labels.insert(DnsLabel(name)).second) << name;
  }
}

TEST(CheckSentPath, GivesTheEscapesOfAWholeCharacter) {
  EXPECT_TRUE(absl::EndsWith(CheckSentPath("/caféé").message(), "written as %C3%A9"));
}

}  // namespace
}  // namespace uptier
