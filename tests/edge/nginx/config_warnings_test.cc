#include "edge/nginx/config_warnings.h"

#include <string>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr char kSoundConfig[] = R"(# configuration file /n.conf:
http {
  add_header Outer 1; proxy_set_header Uptier-Site $host;
  server {
    listen 80; server_name Shop.example;
    location / {
      proxy_cache main; proxy_cache_key $host$uri$uptier_generation; proxy_http_version 1.1;
      proxy_pass $uptier_route; MORE
    }
  }
  server { server_name other.example; rewrite ^ /a; location / { proxy_pass http://old; } }
})";

ConfigWarnings WarningsWith(string_view from, string_view to, string_view site = "") {
  const std::string dump =
      absl::StrReplaceAll(absl::StrReplaceAll(kSoundConfig, {{from, to}}), {{"MORE", ""}});
  return NginxConfigWarnings(NginxConfig::Parse(dump), ViewFrom(SiteText("shop", site)), {});
}

TEST(NginxConfigWarnings, AreSilentAboutWhatIsSound) {
  for (const char* lines :
       {"", "real_ip_header X-Real-IP; sub_filter_once off; listen 192.0.2.1:81;", "set $args '';",
        "rewrite ^ /a permanent;",
        "set $uptier_replay 1; set $uptier_uri $uri; rewrite ^ /a break;",
        "add_header A b; add_header Uptier-Cache-Status $x;", "proxy_read_timeout 60;",
        "server_name new.example; set $uptier_unregistered http://old;"}) {
    EXPECT_THAT(WarningsWith("MORE", lines).notes, IsEmpty()) << lines;
  }
  EXPECT_THAT(WarningsWith("MORE", "proxy_read_timeout 1h;", "timeout_seconds: 90").notes,
              IsEmpty());
}

TEST(NginxConfigWarnings, AreSilentAboutListenersThatPeersFind) {
  for (const char* lines :
       {"listen 8080; listen 80", "listen 443 ssl", "listen [::]", "listen unix:/run/a.sock"}) {
    EXPECT_THAT(WarningsWith("listen 80", lines).notes, IsEmpty()) << lines;
  }
}

TEST(NginxConfigWarnings, NameWhatGoesWrongWithTiers) {
  for (const auto& [from, to, note] :
       {std::tuple("$uptier_generation", "", "ignores purges"),
        {"proxy_cache_key", "other", "ignores purges"},
        {"$host$uri", "$uri", "lacks $host"},
        {"listen 80", "listen 192.0.2.1:443 ssl", "nginx.https_entry is 127.0.0.1:443"},
        {"listen 80", "listen 8080", "http_entry is 127.0.0.1:80, so peers miss the blocks"},
        {"listen 80", "listen 80; listen [::]:8443 ssl", "listen on port 8443"},
        {"listen 80", "listen 80 proxy_protocol", "PROXY protocol"},
        {"proxy_cache main", "proxy_cache $uptier_cache", "no keys_zone: \"uptier\""},
        {"1.1", "1.0", "proxy_http_version 1.1"},
        {"Shop.example", "shop.example *.shop.example", "\"*.shop.example\" (/n.conf:4)"},
        {"MORE", "real_ip_header True-Client-IP;", "could choose"},
        {"MORE", "sub_filter a b;", "each tier"},
        {"MORE", "proxy_set_header A b;", "lacks headers.conf"},
        {"MORE", "add_header A b;", "not reply.conf"},
        {"Outer 1", "Vary Origin", "add_header Vary"},
        {"MORE", "if ($a) { set $args b; }", "skips the upper tier"},
        {"MORE", "set $uptier_replay 1; rewrite ^ /a break;", "other spellings"},
        {"MORE", "proxy_read_timeout 2m;", "shop.example, 40s"}}) {
    EXPECT_THAT(WarningsWith(from, to).notes, ElementsAre(HasSubstr(note))) << to;
  }
  EXPECT_THAT(WarningsWith("MORE", "", "timeout_seconds: 90").notes,
              ElementsAre(HasSubstr("ends a request")));
  EXPECT_TRUE(WarningsWith("proxy_cache_key", "other").ignores_purges);
}

}  // namespace
}  // namespace uptier::edge
