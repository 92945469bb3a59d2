#include "edge/nginx/nginx.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(NginxRouter, ChecksAnUpperTiersCertificateAgainstItsPop) {
  EXPECT_THAT(NginxRouter(ViewFrom(""), {}), HasSubstr("proxy_pass http://$uptier_primary.pop"));
  EXPECT_THAT(NginxRouter(ViewFrom(""), {.tier_certificate = "/c.pem"}),
              AllOf(HasSubstr("proxy_pass https://$uptier_primary.pop"),
                    HasSubstr("proxy_ssl_name $uptier_fallback;")));
}

TEST(NginxRouter, HasOnlyTheLocationsThatItsSitesNeed) {
  const auto router = [](string_view fields) {
    return NginxRouter(ViewFrom(SiteText("shop", fields)), {});
  };
  EXPECT_THAT(router("timeout_seconds: 5"),
              AllOf(HasSubstr("location @origin_5 "), Not(HasSubstr("location @primary_slow")),
                    Not(HasSubstr("location @relay"))));
  EXPECT_THAT(router("timeout_seconds: 120 relayed: true"),
              AllOf(HasSubstr("location @primary_slow"), HasSubstr("proxy_read_timeout 135000ms"),
                    HasSubstr("location @relay_fallback")));
}

}  // namespace
}  // namespace uptier::edge
