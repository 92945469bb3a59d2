#include "doctor/certificates.h"

#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

class CertificatesTest : public DoctorTest {
 protected:
  CertificatesTest() {
    config.render.tier_ca_file = config.render.origin_ca_file = ca_file;
    config.render.tier_private_key = config.render.tier_certificate = folder.path() / "fra.pem";
  }

  std::vector<std::string> WithOwn(const std::string& pem) {
    folder.Write("fra.pem", pem);
    Findings findings;
    CheckOwnCertificates(config, clock.Now(), findings);
    return Problems(findings);
  }

  std::vector<std::string> WithServices(const std::string& pem) {
    servers["https://uptier.example:7400"] = {.end = End::kAnswered, .chain = pem};
    Findings findings;
    CheckServiceCertificate({.server = "uptier.example:7400,127.0.0.1:1", .ca_file = ca_file},
                            context, findings);
    std::vector<std::string> problems = Problems(findings);
    EXPECT_THAT(problems.front(), StartsWith("warning 127.0.0.1:1: its certificate was not"));
    problems.erase(problems.begin());
    return problems;
  }

  edge::AgentConfig config = {.pop = "FRA"};
};

TEST_F(CertificatesTest, DatesAreChecked) {
  EXPECT_THAT(WithOwn(Issue("FRA")), IsEmpty());
  EXPECT_THAT(WithOwn(Issue("FRA", -1)), Only("fault", "tiers.certificate has expired"));
  EXPECT_THAT(WithOwn(Issue("FRA", 3)), Only("warning", "expires at 2026-01-04"));
  EXPECT_THAT(WithOwn(TestCertificate("FRA", &authority, 60, -1).Pem()),
              Only("fault", "not valid until 2026-01-02T00:00:00Z => Set this machine's clock"));
}

TEST_F(CertificatesTest, AShortLifeIsNoReasonToWarn) {
  EXPECT_THAT(WithOwn(TestCertificate("FRA", &authority, 3, 4).Pem()), IsEmpty());
}

TEST_F(CertificatesTest, TheNameAndTheAuthorityAreChecked) {
  EXPECT_THAT(WithOwn(Issue("SIN")), Only("fault", "is not for the name fra"));
  const TestCertificate stranger("stranger", nullptr, -1);
  const std::string strangers = TestCertificate("FRA", &stranger).Pem();
  EXPECT_THAT(WithOwn(strangers), Only("fault", "is not signed by an authority in " + ca_file));
  folder.Write("ca.pem", stranger.Pem());
  EXPECT_THAT(WithOwn(strangers), Only("fault", "has an authority that has expired"));
}

TEST_F(CertificatesTest, TheFilesAreChecked) {
  EXPECT_THAT(WithOwn(""), Only("fault", "is not a certificate in PEM"));
  config.render.tier_private_key = folder.Write("other.key", Issue("FRA"));
  EXPECT_THAT(WithOwn(Issue("FRA")), Only("fault", "is not for tiers.private_key"));
  config.render.tier_private_key = folder.path() / "missing.key";
  EXPECT_THAT(WithOwn(Issue("FRA")), Only("fault tiers.private_key", "missing.key"));
  config.render = {.origin_ca_file = ca_file};
  EXPECT_THAT(WithOwn(""), Only("warning", "not encrypted"));
}

TEST_F(CertificatesTest, TheClientCertificateNeedsOnlyToBeCurrent) {
  config.service.certificate = folder.Write("client.pem", TestCertificate("any", nullptr).Pem());
  EXPECT_THAT(WithOwn(Issue("FRA")), IsEmpty());
  folder.Write("client.pem", Issue("FRA", -1));
  EXPECT_THAT(WithOwn(Issue("FRA")), Only("fault", "service.certificate has expired"));
}

TEST_F(CertificatesTest, EachReplicasIsChecked) {
  EXPECT_THAT(WithServices(Issue("uptier.example")), IsEmpty());
  EXPECT_THAT(WithServices(Issue("uptier.example", 2)), Only("warning", "expires at"));
  EXPECT_THAT(WithServices(Issue("other.example")), Only("fault", "name uptier.example"));
  EXPECT_THAT(WithServices(TestCertificate("uptier.example", nullptr).Pem()),
              Only("fault", "service.ca_file"));
}

}  // namespace
}  // namespace uptier::doctor
