#include "doctor/agent_notes.h"

#include "edge/nginx/config_warnings.h"
#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

// Notes are known by their words, so this fails if the agent's wording leaves the table behind.
TEST(FindingOfNote, HasARemedyForEachWarningAboutNginx) {
  const edge::ConfigWarnings warnings =
      edge::NginxConfigWarnings(edge::NginxConfig::Parse(R"(# configuration file /n.conf:
        http { server {
          listen 80 proxy_protocol; listen 192.0.2.1:443; listen 8443 ssl;
          server_name shop.example new.example; real_ip_header A; sub_filter a b;
          location / {
            proxy_cache $uptier_cache; proxy_cache_key $uri; proxy_pass $uptier_route;
            add_header Vary A; proxy_hide_header Vary; proxy_read_timeout 2m; rewrite ^ /a break;
          } } })"),
                                edge::ViewFrom(edge::SiteText("shop", "")), {});
  EXPECT_EQ(warnings.notes.size(), 17) << testing::PrintToString(warnings.notes);
  for (const std::string& note : warnings.notes)
    EXPECT_NE(FindingOfNote("", note).check, Check::kAgent) << note;
}

TEST(FindingOfNote, TellsWhatBreaksFromWhatMayBeMeant) {
  const auto severity = [](string_view note) { return FindingOfNote("", note).severity; };
  const std::string names = "names that are not registered get 502, unless ... send them: ";
  EXPECT_EQ(severity(names + "\"a.example\""), Severity::kFault);
  EXPECT_EQ(severity(names + "\"_\""), Severity::kWarning);
  EXPECT_EQ(severity("words of a later release"), Severity::kWarning);
}

}  // namespace
}  // namespace uptier::doctor
