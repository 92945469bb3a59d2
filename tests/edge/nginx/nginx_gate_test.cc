#include "edge/nginx/nginx.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::AllOf;
using testing::HasSubstr;

RenderSettings WithTierTls() {
  return {.tier_certificate = "/c.pem", .tier_private_key = "/k.pem", .tier_ca_file = "/ca.pem"};
}

TEST(NginxGate, TrustsAPeerByItsAddressAndWithTlsByItsPopToo) {
  EXPECT_THAT(NginxGate(ViewFrom(""), {}),
              AllOf(HasSubstr("\"198.51.100.2\" 1;"), HasSubstr("listen 0.0.0.0:7443 backlog")));
  EXPECT_THAT(NginxGate(ViewFrom(""), WithTierTls()),
              AllOf(HasSubstr("\"198.51.100.2 sin\" 1;"), HasSubstr("ssl_verify_client on")));
}

TEST(NginxGate, IsAbsentFromANodeThatIsNotEnrolled) { EXPECT_EQ(NginxGate({}, {}), ""); }

}  // namespace
}  // namespace uptier::edge
