#include "edge/nginx/config_tree.h"

#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::ElementsAre;

constexpr char kDump[] = R"(# configuration file /etc/nginx/nginx.conf:
http {
    gzip on;  # gzip off; {
    add_header A "b;} #\"" always;
    include conf.d/*.conf;
}

# configuration file /etc/nginx/conf.d/a.conf:
server{location ~ ^/a#b{ set $x ${y}z; add_header
    C 'd'; }}
include /etc/nginx/conf.d/a.conf.off;

# configuration file /etc/nginx/other/b.conf:
gzip off;
)";

TEST(NginxConfig, ReadsWordsAsNginxDoesAndFollowsIncludes) {
  const NginxConfig config = NginxConfig::Parse(kDump);
  ASSERT_EQ(config.All("gzip").size(), 1);
  EXPECT_THAT(config.All("add_header").at(0)->arguments, ElementsAre("A", R"(b;} #\")", "always"));
  EXPECT_THAT(config.All("location").at(0)->arguments, ElementsAre("~", "^/a#b"));
  EXPECT_THAT(config.All("set").at(0)->arguments, ElementsAre("$x", "${y}z"));
  EXPECT_EQ(config.All("include").size(), 0);
  EXPECT_EQ(config.All("add_header").at(0)->place, "/etc/nginx/nginx.conf:3");
}

TEST(NginxConfig, AnInnerDirectiveCancelsTheOuterOnes) {
  const NginxConfig config = NginxConfig::Parse(kDump);
  const Scope location = Scope::AllIn(config).back();
  EXPECT_EQ(location.Value("gzip"), "on");
  EXPECT_EQ(location.Effective("add_header").size(), 1);
  EXPECT_EQ(location.Declaring("add_header"), &location.block());
  EXPECT_EQ(location.Enclosing("server"), config.All("server").at(0));
}

TEST(NginxConfig, TextThatIsCutAnywhereIsStillRead) {
  for (size_t size = 0; size < sizeof kDump; ++size)
    EXPECT_LE(NginxConfig::Parse(string_view(kDump, size)).All("gzip").size(), 1);
}

}  // namespace
}  // namespace uptier::edge
