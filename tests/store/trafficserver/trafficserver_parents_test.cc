// The files here are synthetic.

#include "store/trafficserver/trafficserver_parents.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr char kHosts[] = R"(hosts:
  - &iad1
    host: iad-1
    protocol: [{scheme: http, port: 8080}]
  - &iad2 {host: 192.0.2.2}
  - &ord {host: ord-1}
groups:
  - &east
    - <<: *iad1
      weight: 1
    - *iad2
  - &middle
    - {<<: [*ord, *iad1]}
)";

class TrafficServerParentsTest : public testing::Test {
 protected:
  // Returns rows such as "=IAD,ORD a.example=,", or the error.
  std::string Import(const std::string& name, const std::string& text) {
    return Import(folder_.Write(name, text));
  }

  std::string Import(const std::string& path) {
    TrafficServerFiles files = {.format = ParentsFormat::kStrategies, .path = path};
    if (!std::filesystem::is_directory(path)) {
      files.stream = TextStream::Open(path, 1 << 20).value();
      files.format = FormatOfParents(*files.stream).value();
    }
    Warnings warnings;
    const auto rows = ReadTrafficServerParents(std::move(files), fleet_, warnings);
    warned_ = Relative(absl::StrJoin(warnings.Lines(), "\n"));
    if (!rows.ok()) return Relative(ErrorOf(rows));
    return absl::StrJoin(*rows, " ", [](std::string* text, const ParentsRow& row) {
      absl::StrAppend(text, row.hostname, "=", row.parents.primary, ",", row.parents.fallback);
    });
  }

  std::string Rules(const std::string& text) { return Import("parent.config", text); }

  // The first line of `text` is line 3.
  std::string Strategies(const std::string& text) {
    folder_.Write("hosts.yaml", kHosts);
    return Import("strategies.yaml", "#include hosts.yaml\nstrategies:\n" + text);
  }

  std::string Relative(const std::string& text) const {
    return absl::StrReplaceAll(text, {{folder_.path().string() + "/", ""}});
  }

  TestFolder folder_;
  ParentsFleet fleet_ = {.pops = {"FRA", "IAD", "ORD"},
                         .nodes = {{"iad-1", "IAD", Ip("192.0.2.1")},
                                   {"iad-2", "IAD", Ip("192.0.2.2")},
                                   {"ord-1", "ORD", Ip("2001:db8::3")},
                                   {"ord-2", "ORD", Ip("192.0.2.9"), 1},
                                   {"fra-1", "FRA", Ip("192.0.2.9"), 2}},
                         .hosts = {{"mid.fra.example", "FRA"}},
                         .origins = {{"www.shop.example", {"back.host.example"}},
                                     {"img.shop.example", {"203.0.113.1"}},
                                     {"myshop.example", {}},
                                     {"*.blog.example", {}}}};
  std::string warned_;
};

TEST_F(TrafficServerParentsTest, HostsBecomeAPrimaryAndAFallbackPop) {
  for (const auto& [actions, rows] : std::map<std::string, std::string>{
           {R"(parent="IAD-1:80; 192.0.2.2:80,[2001:DB8::3]:80")", "=IAD,ORD"},
           {"PARENT=mid.fra.example.:80;ord:80 Round_Robin=Latched", "=FRA,ORD"},
           {"parent=192.0.2.9:2;192.0.2.9:1", "=FRA,ORD"},
           {"parent=iad-1:80|1.0&a;iad-2:80|1&b;fra-1:80|0 secondary_parent=ord-1:80 "
            "round_robin=consistent_hash qstring=ignore",
            "=IAD,ORD"},
           {"go_direct=true", "=,"}}) {
    EXPECT_EQ(Rules("# A comment\r\n\r\n  dest_domain=.\t" + actions + "\r\n"), rows) << actions;
    EXPECT_EQ(warned_, "");
  }
}

TEST_F(TrafficServerParentsTest, TheFirstRuleThatMatchesWinsHoweverWideItIs) {
  EXPECT_EQ(Rules("dest_host=img.shop.example go_direct=true\n"
                  "dest_domain=Shop.Example parent=fra-1:80\n"
                  "dest_host=www.shop.example parent=ord-1:80\n"
                  "url_regex=.* parent=iad-1:80\n"
                  "dest_host=myshop.example parent=ord-1:80\n"),
            "=IAD, img.shop.example=, www.shop.example=FRA,");
}

TEST_F(TrafficServerParentsTest, WithNoRemapARuleMatchesHostnamesMembersAndWildcards) {
  folder_.Write("remap.config", "map http://sites.uptier/ http://sites.uptier/\n");
  EXPECT_EQ(Rules("dest_domain=.host.example parent=fra-1:80\n"
                  "dest_domain=blog.example parent=ord-1:80\n"
                  "dest_host=shop.example parent=iad-1:80\n"),
            "=, *.blog.example=ORD, shop.example=IAD, www.shop.example=FRA,");
  EXPECT_THAT(warned_, StartsWith("parent.config:3: \"shop.example\" is not a registered origin"));
}

TEST_F(TrafficServerParentsTest, WhatARowCannotExpressIsRefusedWithItsLine) {
  for (const auto& [rule, cause] : std::map<std::string, std::string>{
           {"url_regex=news parent=iad-1:80", "by a pattern"},
           {"dest_ip=192.0.2.0-192.0.2.9 parent=iad-1:80", "by the origin's address"},
           {"dest_domain=. prefix=/cart go_direct=true", "--bypass"},
           {"dest_domain=. method=get parent=iad-1:80", "by the method"},
           {"dest_domain=. port=80 parent=iad-1:80", "--remap"},
           {"dest_domain=. parent=iad-1:80;ord-1:80 round_robin=strict", "among the PoPs IAD, ORD"},
           {"dest_domain=. parent=iad-1:80;ord-1:80;fra-1:80", "in 3 PoPs"},
           {"dest_domain=. parent=iad-1:80 parent_is_proxy=false", "are origin servers"},
           {"dest_domain=. parent=iad-9:80", "--parent HOST=POP"},
           {"dest_domain=. parent=192.0.2.9:80", "nodes in several PoPs"},
           {"dest_host=a.blog.example parent=iad-1:80", "than *.blog.example"},
           {"dest_domain=eu.blog.example parent=iad-1:80", "than *.blog.example"},
           {"dest_domain=. parent=iad-1", "not HOST:PORT"},
           {"dest_domain=. parent=iad-1:80|nan", "the weight"},
           {"dest_domain=. parent=iad-1:80|0 round_robin=consistent_hash", "every weight is 0"},
           {"dest_domain=. parent=\"iad-1:80", "quote is not closed"},
           {"dest_domain=. parent=iad-1:80; ord-1:80", "not of the form TAG=VALUE"},
           {"dest_domain=. parnet=iad-1:80", "did you mean \"parent\""},
           {"dest_domain=. parent=iad-1:80 parent=ord-1:80", "twice"},
           {"dest_domain=. parent=iad-1:80 round_robin=yes", "must be one of"},
           {"dest_domain=. go_direct=false", "needs parent="},
           {"dest_domain=*.shop.example go_direct=true", "not a hostname"},
           {"parent=iad-1:80", "exactly one destination"}}) {
    const std::string error = Rules("dest_host=myshop.example parent=ord-1:80\n\n" + rule);
    EXPECT_THAT(error, StartsWith("parent.config:3: ")) << rule;
    EXPECT_THAT(error, HasSubstr(cause));
  }
}

TEST_F(TrafficServerParentsTest, SettingsThatKeepTheFirstPopAreDroppedWithAWarning) {
  EXPECT_EQ(Rules("dest_host=myshop.example parent=ord-1:80 secondary_parent=fra-1:80 "
                  "go_direct=false\n"
                  "dest_domain=. parent=iad-1:80|1;iad-2:80|2 round_robin=consistent_hash "
                  "go_direct=false parent_retry=both\n"),
            "=IAD, myshop.example=ORD,");
  for (const char* warning : {"config:1 and 1 other line: go_direct", "config:1: secondary_parent",
                              "config:2: weights", "config:2: retries"})
    EXPECT_THAT(warned_, HasSubstr(warning));
}

TEST_F(TrafficServerParentsTest, AFileOfCommentsWouldClearTheParentsAndIsRefused) {
  EXPECT_THAT(Rules("# dest_domain=. parent=iad-1:80\n"), HasSubstr("has no rules"));
  EXPECT_THAT(Import("strategies.yaml", "# strategies:\n"), HasSubstr("has no strategies"));
}

TEST_F(TrafficServerParentsTest, RulesAreComparedWithTheTargetsOfRemapRules) {
  folder_.Write("more.config", "map https://IMG.shop.example:8443/ \\\n  https://o.example/img\n");
  folder_.Write("remap.config",
                ".definefilter a @action=deny\n"
                ".include more.config\n"
                "map http://www.shop.example/ http://o.example:81/ @plugin=x.so @pparam=y\n"
                "map http://myshop.example/ http://other.example/\n"
                "map ws://www.shop.example/ ws://o.example/\n"
                "redirect http://img.shop.example/ https://img.shop.example/\n");
  EXPECT_EQ(Rules("dest_host=myshop.example parent=ord-1:80\n"
                  "dest_host=Other.example parent=ord-1:80\n"
                  "dest_host=o.example scheme=https parent=fra-1:80\n"
                  "dest_host=o.example port=81-90 parent=ord-1:80\n"
                  "dest_domain=. parent=iad-1:80\n"),
            "=IAD, img.shop.example=FRA, www.shop.example=ORD,");
  EXPECT_EQ(warned_, "remap.config has no rule for *.blog.example, whose misses will go to IAD");
}

TEST_F(TrafficServerParentsTest, RemapRulesThatARowCannotExpressAreRefused) {
  for (const auto& [rule, cause] : std::map<std::string, std::string>{
           {"map http://myshop.example/b http://b.example/", "cannot differ by path"},
           {"regex_map http://(.*).shop.example http://$1.example/", "what the pattern matches"},
           {"map http://x.example http://a.example @strategy=s", "has no strategy \"s\""},
           {"map http://x.example http://a.example @plugin=parent_select.so", "parent_select"},
           {"mop http://x.example http://a.example", "not a type"},
           {".include absent", "does not exist"}}) {
    folder_.Write("remap.config", "map http://myshop.example/a http://a.example/\n" + rule);
    const std::string error = Rules("dest_host=a.example parent=ord-1:80");
    EXPECT_THAT(error, StartsWith("remap.config:2: ")) << rule;
    EXPECT_THAT(error, HasSubstr(cause));
  }
}

TEST_F(TrafficServerParentsTest, APatternDoesNotLendItsParentsToOtherHostnames) {
  folder_.Write("remap.config", "regex_map http://(.*).shop.example http://a.example/\n");
  EXPECT_THAT(Rules("dest_host=a.example parent=ord-1:80"),
              StartsWith("remap.config:1: parents are not chosen by pattern"));
  EXPECT_EQ(Rules("dest_domain=. parent=ord-1:80"), "=ORD,");
}

TEST_F(TrafficServerParentsTest, AStrategyFollowsIncludesAnchorsAndMergeKeys) {
  EXPECT_EQ(Strategies("#include hosts.yaml\n"
                       "  - {strategy: a, policy: consistent_hash, groups: [*east, *middle]}\n"
                       "  - {strategy: a, policy: consistent_hash, groups: [*middle]}"),
            "=IAD,ORD");
  EXPECT_EQ(Strategies("  - {strategy: a, policy: latched, groups: [[{<<: *iad1, host: fra-1}]]}"),
            "=FRA,");
  folder_.Write("strategies.yaml", "strategies: [{strategy: a, policy: rr_ip, groups: [*middle]}]");
  EXPECT_EQ(Import(folder_.path()), "=ORD,");
}

TEST_F(TrafficServerParentsTest, RemapRulesChooseAmongStrategiesAndParentConfig) {
  const std::string three =
      "  - {strategy: a, policy: rr_ip, groups: [*east]}\n"
      "  - {strategy: b, policy: rr_ip, groups: [*middle]}\n"
      "  - {strategy: unused, policy: rr_ip, parent_is_proxy: false, groups: [*east]}\n";
  EXPECT_THAT(Strategies(three), StartsWith("strategies.yaml:4: the strategies \"a\" and \"b\""));
  folder_.Write("remap.config", "map http://myshop.example http://o.example\n");
  EXPECT_THAT(Strategies(three), HasSubstr("no remap rule has @strategy"));

  folder_.Write("remap.config",
                "map http://www.shop.example http://o.example @strategy='a'\n"
                "map http://img.shop.example http://o.example @strategy=b\n"
                "map http://myshop.example http://o.example\n");
  const std::string rows = "=, img.shop.example=ORD, myshop.example=FRA, www.shop.example=IAD,";
  EXPECT_EQ(Rules("dest_host=o.example parent=fra-1:80"), rows);
  EXPECT_EQ(Strategies(three), rows);
}

TEST_F(TrafficServerParentsTest, AStrategyIsRefusedWithTheLineOfItsCause) {
  for (const auto& [line, cause] :
       std::map<std::string, std::string>{{"failover: {ring_mode: peering_ring}", "peering_ring"},
                                          {"parent_is_proxy: false", "are origin servers"},
                                          {"go_direct: perhaps", "true or false"},
                                          {"go_dierct: true", "did you mean \"go_direct\""},
                                          {"policy: rr_ip", "twice"},
                                          {"\tgo_direct: true", "has a tab"},
                                          {"failover: *absent", "not valid YAML"},
                                          {"failover: &loop {<<: *loop}", "nested too deeply"}}) {
    const std::string error =
        Strategies("  - strategy: a\n    policy: latched\n    groups: [*east]\n    " + line);
    EXPECT_THAT(error, StartsWith("strategies.yaml:6: ")) << line;
    EXPECT_THAT(error, HasSubstr(cause));
  }
  fleet_.nodes.erase(fleet_.nodes.begin());
  EXPECT_THAT(Strategies("  - {strategy: a, policy: latched, groups: [*east]}"),
              StartsWith("hosts.yaml:3: the parent \"iad-1\""));
  EXPECT_THAT(Strategies("#include /dev/null"), StartsWith("strategies.yaml:3: cannot include"));
}

TEST_F(TrafficServerParentsTest, AliasesCannotMakeASmallFileHuge) {
  const std::string hosts = absl::StrJoin(std::vector<std::string>(1000, "*h"), ",");
  EXPECT_THAT(Import("a.yaml", "h: &h {host: " + std::string(500'000, 'a') +
                                   "}\nstrategies: [{strategy: a, policy: latched, groups: [[" +
                                   hosts + "]]}]"),
              HasSubstr("too large once its aliases are expanded"));
}

TEST(FormatOfParentsTest, CsvStaysCsvWhateverItsNameOrTitle) {
  for (const auto& [text, format] : std::map<std::string, ParentsFormat>{
           {"sep=;\nNote: by hand\nzone;parent\nshop;IAD\n", ParentsFormat::kCsv},
           {"#included zones\nparent\nIAD\n", ParentsFormat::kCsv},
           {"parent=a:1 dest_host=b\n", ParentsFormat::kParentConfig},
           {"---\nhosts: []\nstrategies:\n", ParentsFormat::kStrategies}}) {
    TextStream stream = File(text, "parents.config");
    EXPECT_EQ(FormatOfParents(stream).value(), format) << text;
  }
}

}  // namespace
}  // namespace uptier
