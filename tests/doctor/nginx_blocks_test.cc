#include "doctor/nginx_blocks.h"

#include "absl/strings/str_replace.h"
#include "base/os/certificates.h"
#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

class NginxBlocksTest : public DoctorTest {
 protected:
  std::vector<std::string> With(string_view from, string_view to) {
    constexpr char kBlocks[] = R"(# configuration file /n.conf:
      http {
        upstream old { server 192.0.2.1; }
        server { listen 80; server_name Shop.example; SERVER
          location / { proxy_cache main; proxy_pass $uptier_route; LOCATION } }
        server { server_name other.example; location / { proxy_pass http://old; } } })";
    const std::string dump = absl::StrReplaceAll(absl::StrReplaceAll(kBlocks, {{from, to}}),
                                                 {{"SERVER", ""}, {"LOCATION", ""}});
    Findings findings;
    CheckNginxBlocks(edge::NginxConfig::Parse(dump), edge::HeldPlanOf(sites), settings, clock.Now(),
                     findings);
    return Problems(findings);
  }

  std::string sites = edge::SiteText("shop", "");
  edge::RenderSettings settings;
};

TEST_F(NginxBlocksTest, AreQuietAboutWhatIsSound) {
  for (const char* lines :
       {"", "server_name _ ~^a;", "proxy_cache_bypass $cookie_a 0;", "proxy_buffering on;",
        "location /a { try_files $uri @b; }", "location /a { root /b; }",
        "set $uptier_replay 1; location /a { try_files $uri /b; }"}) {
    EXPECT_THAT(With("SERVER", lines), IsEmpty()) << lines;
  }
}

TEST_F(NginxBlocksTest, EveryServedNameMustBeRegistered) {
  EXPECT_THAT(With("SERVER", "server_name a.example b.example;"),
              ElementsAre(StartsWith("fault a.example: it is served but not registered"),
                          AllOf(StartsWith("fault b.example"), HasSubstr("(/n.conf:3)"))));
  EXPECT_THAT(With("SERVER", "server_name a.example; set $uptier_unregistered http://old;"),
              Only("warning a.example", "old path"));
  EXPECT_THAT(With("Shop.example", ".shop.example"), Only("warning *.shop.example", "502"));
  sites += R"(sites { hostname: "*.shop.example" })";
  EXPECT_THAT(With("Shop.example", ".shop.example a.b.shop.example"), IsEmpty());
}

TEST_F(NginxBlocksTest, EveryRegisteredNameNeedsABlock) {
  sites += edge::SiteText("new", "");
  EXPECT_THAT(With("SERVER", ""), Only("warning new.example", "no server block"));
  sites += edge::SiteText("new", "upper_tier: true");
  EXPECT_THAT(With("SERVER", ""), Only("fault new.example", "peers ask this PoP"));
  EXPECT_THAT(With("listen 80", "listen 80 default_server"), IsEmpty());
  settings.mode = "sites";
  EXPECT_THAT(With("SERVER", ""), IsEmpty());
}

TEST_F(NginxBlocksTest, WhatTurnsTieringOffIsFound) {
  for (const auto& [from, to, words] :
       {std::tuple("proxy_cache main", "proxy_cache off", "has no proxy_cache"),
        {"LOCATION", "proxy_buffering off;", "proxy_buffering off"},
        {"LOCATION", "proxy_no_cache $a 1;", "proxy_no_cache holds"},
        {"SERVER", "proxy_cache_bypass 1;", "proxy_cache_bypass holds"},
        {"SERVER", "location /a { proxy_pass http://old; }", "goes past uptier"},
        {"LOCATION", "if ($a) { proxy_pass http://old; }", "goes past uptier"},
        {"SERVER", "location /a { try_files $uri /b; }", "try_files changes the URL"}}) {
    EXPECT_THAT(With(from, to), Only("warning", words));
  }
}

TEST_F(NginxBlocksTest, TheCertificatesThatClientsGetAreChecked) {
  const auto with_certificate = [&](const std::string& pem) {
    return With("SERVER", "listen 443 ssl; ssl_certificate " + folder.Write("s.pem", pem) + ";");
  };
  EXPECT_THAT(with_certificate(Issue("shop.example")), IsEmpty());
  EXPECT_THAT(with_certificate(Issue("shop.example", -1)), Only("fault shop.example", "expired"));
  EXPECT_THAT(with_certificate(Issue("a.example")), Only("fault", "not for the name shop.example"));

  settings = {.mode = "sites", .certificates = folder.path()};
  EXPECT_THAT(With("SERVER", ""), Only("warning shop.example", "has no certificate"));
  const auto in_folder = [&](const std::string& pem) {
    EXPECT_TRUE(WriteFile(folder.path() / "shop.example.pem", pem, Access::kEveryone).ok());
    return With("SERVER", "");
  };
  EXPECT_THAT(in_folder(Issue("shop.example", 1)), Only("warning shop.example", "expires at"));
  const std::string pem = Issue("shop.example");
  EXPECT_THAT(in_folder(pem), IsEmpty());
  EXPECT_THAT(in_folder(CertificatesIn(pem).value()), Only("fault", "lacks the certificate's key"));
}

}  // namespace
}  // namespace uptier::doctor
