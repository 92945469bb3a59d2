#include "doctor/origins.h"

#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

constexpr char kPlainOrigin[] = R"(servers { ip: "192.0.2.1" port: 81 weight: 1 })";
constexpr char kTlsOrigin[] = R"(servers { ip: "192.0.2.1" port: 81 weight: 1 } sni: "s.example")";

class OriginsTest : public DoctorTest {
 protected:
  std::vector<std::string> With(string_view site, const std::string& other_sites = "") {
    Findings findings;
    CheckOrigins(edge::HeldPlanOf(edge::kFleetText + edge::SiteText("shop", site) + other_sites),
                 {.origin_ca_file = ca_file}, context, findings);
    return Problems(findings);
  }

  VisitResult& plain = servers["http://192.0.2.1:81"] = {End::kAnswered, 404};
  VisitResult& tls = servers["https://192.0.2.1:81"] = {End::kAnswered, 200, Issue("s.example")};
};

TEST_F(OriginsTest, OneThatAnswersGetsOneRequest) {
  EXPECT_THAT(With(kPlainOrigin), IsEmpty());
  EXPECT_THAT(With(R"(prefixed_servers { ip: "192.0.2.1" port: 81 weight: 1 }
                      sni: "s.example" path_prefix: "/bucket")"),
              IsEmpty());
  ASSERT_EQ(visits.size(), 2);
  EXPECT_EQ(visits[1].name + " " + visits[1].host_header + visits[1].path,
            "s.example shop.example/bucket/");
}

TEST_F(OriginsTest, AWrongSchemeIsNamed) {
  plain.status = 400;
  EXPECT_THAT(With(kPlainOrigin), Only("fault shop.example", "`--scheme https`"));
  tls = {End::kNoHandshake};
  EXPECT_THAT(With(kPlainOrigin), IsEmpty());
  EXPECT_THAT(With(kTlsOrigin), Only("fault", "no TLS handshake for s.example"));
  plain.status = 200;
  EXPECT_THAT(With(kTlsOrigin), Only("fault", "`--scheme http`"));
}

TEST_F(OriginsTest, ARedirectToItsOwnUrlOverHttpsIsAWarning) {
  plain = {.end = End::kAnswered, .status = 301, .location = "https://shop.example/en/"};
  EXPECT_THAT(With(kPlainOrigin), IsEmpty());
  plain.location = "https://shop.example/";
  EXPECT_THAT(With(kPlainOrigin), Only("warning", "clients may loop"));
}

TEST_F(OriginsTest, AWrongPortIsToldFromNoAnswer) {
  plain = {End::kRefused};
  EXPECT_THAT(With(kPlainOrigin), Only("fault", "192.0.2.1:81 refuses connections => Start"));
  plain = {.end = End::kUnreachable, .error = "timed out"};
  EXPECT_THAT(With(kPlainOrigin), Only("fault", "cannot be reached (timed out) => Start"));
  servers["https://192.0.2.1:443"] = tls;
  EXPECT_THAT(With(kPlainOrigin), Only("fault", "but port 443 answers https"));
}

TEST_F(OriginsTest, SilenceIsAFaultAndAnErrorAWarning) {
  tls.status = 503;
  EXPECT_THAT(With(kTlsOrigin), Only("warning", "status 503"));
  tls = {End::kSilent, 0, tls.chain};
  EXPECT_THAT(With(kTlsOrigin), Only("fault", "gives no HTTP answer"));
}

TEST_F(OriginsTest, ItsCertificateIsChecked) {
  tls.chain = Issue("shop.example");
  EXPECT_THAT(With(kTlsOrigin), Only("fault", "--sni"));
  tls.chain = Issue("s.example", -1);
  EXPECT_THAT(With(kTlsOrigin), Only("fault", "has expired"));
  tls.chain = TestCertificate("s.example", nullptr).Pem();
  EXPECT_THAT(With(kTlsOrigin), Only("fault", "origins.ca_file"));
}

TEST_F(OriginsTest, NothingIsSentWhereThisPopMayNotConnect) {
  EXPECT_THAT(With(R"(servers { ip: "10.0.0.1" port: 80 weight: 1 })"), Only("fault", "private"));
  EXPECT_THAT(With(R"(servers { ip: "198.51.100.2" port: 80 weight: 1 })"),
              Only("fault", "origins.allow"));
  EXPECT_THAT(With(absl::StrCat(kPlainOrigin, " relayed: true")), IsEmpty());
  EXPECT_THAT(With("refused: true"), IsEmpty());
  EXPECT_THAT(With(""), Only("fault", "no address that this PoP can use"));
  EXPECT_TRUE(visits.empty());
}

TEST_F(OriginsTest, WhatIsLeftOutIsSaid) {
  const std::string other = edge::SiteText("zoo", kPlainOrigin);
  context.limit = 1;
  EXPECT_THAT(With(kPlainOrigin, other), Only("warning", "not checked: 1 more origin"));
  context.hostnames = {"zoo.example", "typo.example"};
  EXPECT_THAT(With("", other), Only("fault typo.example", "not registered"));
  EXPECT_EQ(visits.back().host_header, "zoo.example");
}

}  // namespace
}  // namespace uptier::doctor
