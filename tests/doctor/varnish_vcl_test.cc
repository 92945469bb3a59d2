#include "doctor/varnish_vcl.h"

#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

std::vector<std::string> InVcl(string_view vcl) {
  Findings findings;
  CheckVcl("main.vcl", vcl, findings);
  return Problems(findings);
}

TEST(CheckVcl, IsQuietAboutConditionsCommentsAndStrings) {
  EXPECT_THAT(InVcl(R"(sub vcl_recv {
      if (req.url ~ "}") { return (pass); }  # ; return (pass);
      /* ; return (pipe); */ set req.http.A = {"; return (pass);"};
    }
    sub vcl_backend_fetch { if (!bereq.http.Uptier-Site) { set bereq.backend = old; } }
    sub vcl_hit { return (pass); })"),
              IsEmpty());
}

TEST(CheckVcl, FindsWhatKeepsEveryMissFromItsUpperTier) {
  EXPECT_THAT(InVcl("vcl 4.1; # a\nsub vcl_recv {\n if (a) { b; } return (pass); }"),
              Only("warning", "(main.vcl:3)"));
  EXPECT_THAT(InVcl("sub vcl_backend_fetch { set bereq.backend = old; }"),
              Only("warning", "bereq.backend is set for every fetch"));
}

}  // namespace
}  // namespace uptier::doctor
