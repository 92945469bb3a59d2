#include "edge/nginx/config_warnings.h"

#include <string>
#include <utility>

#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(NginxConfigWarnings, NamesWhatGoesWrongWithTiers) {
  const std::string sound =
      "proxy_cache_key $host$uri$uptier_generation;\n# proxy_cache_key $uri;\nserver { listen 80; "
      "real_ip_header X-Real-IP; }\n";
  EXPECT_THAT(NginxConfigWarnings(sound + "listen 192.0.2.1:81; sub_filter_once off;", {}).notes,
              IsEmpty());
  EXPECT_TRUE(NginxConfigWarnings("proxy_cache one;", {}).ignores_purges);
  for (const auto& [line, note] :
       {std::pair("proxy_cache_key $host;", "ignores purges"),
        {"proxy_cache_key $uri$uptier_generation;", "lacks $host"},
        {"server {listen 192.0.2.1:443 ssl;}", "nginx.https_entry is 127.0.0.1:443"},
        {"real_ip_header True-Client-IP;", "could choose"},
        {"sub_filter a b;", "each tier"}}) {
    EXPECT_THAT(NginxConfigWarnings(sound + line, {}).notes, ElementsAre(HasSubstr(note)));
  }
}

}  // namespace
}  // namespace uptier::edge
