#include "service/api/enrolment_api.h"

#include "base/os/certificates.h"
#include "service/api/authorizer.h"
#include "service/app/service.h"
#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class EnrolmentTest : public ExampleServiceTest {
 protected:
  EnrolmentTest() {
    const Authority authority =
        NewAuthority({.common_name = "ca", .not_after = clock.Now() + absl::Hours(9000)}).value();
    Config& config = service.config;
    config.tls_certificate = config.tls_pop_ca = config.tls_private_key = config.tls_pop_ca_key =
        service.Write("ca.pem", authority.certificate + authority.private_key);
    service.Start();
  }

  absl::StatusOr<std::string> Invite(const std::string& pop, const std::string& node = "") {
    v1::InviteNodeRequest request;
    request.set_pop(pop);
    request.set_node(node);
    v1::InviteNodeResponse response;
    RETURN_IF_ERROR(api::InviteNode(service.parts(), {Role::kOperator}, request, response));
    return response.invitation();
  }

  absl::StatusOr<v1::JoinResponse> Join(const std::string& invitation, const char* from,
                                        const std::string& json = "{}") {
    auto request = FromJson<v1::JoinRequest>(json);
    request.set_signing_request(signing_request);
    v1::JoinResponse response;
    RETURN_IF_ERROR(service.service().authorizer().Run(
        "grpc", {"Bearer " + invitation}, [&] { return std::string(from); },
        [&](const Caller& caller) { return api::Join(service.parts(), caller, request, response); },
        Authorizer::Call::kJoin));
    return response;
  }

  absl::StatusOr<Caller> Identify(const Credentials& credentials) {
    return service.service().authorizer().Identify(credentials);
  }

  absl::StatusOr<Caller> IdentifyBy(const std::string& pem) {
    const Certificate certificate = ReadCertificate(pem).value();
    return Identify({"", certificate.common_name, certificate.uris.at(0)});
  }

  std::vector<std::string> Enrolled() const {
    return service.Get("/v1/nodes").Each("/nodes", "/node");
  }

  std::string signing_request = SigningRequest(NewPrivateKey().value()).value();
};

TEST_F(EnrolmentTest, AnInvitationEnrolsOneNodeWhereItCallsFrom) {
  const std::string invitation = Invite("fra").value();
  const v1::JoinResponse joined = Join(invitation, "192.0.2.10").value();
  EXPECT_EQ(joined.address(), "192.0.2.10:7443");
  EXPECT_THAT(joined.pop_ca(), testing::EndsWith("END CERTIFICATE-----\n"));
  EXPECT_EQ(IdentifyBy(joined.certificate()).value().subject, "FRA");
  EXPECT_ERROR(Join(invitation, "192.0.2.11"), "unknown, used or withdrawn");
  ASSERT_OK(Join(Invite("FRA").value(), "192.0.2.11").status());
  EXPECT_THAT(Enrolled(), ElementsAre("fra-1", "fra-2"));
}

TEST_F(EnrolmentTest, AnInvitationExpiresAndCannotBeProlonged) {
  const std::string invitation = Invite("FRA").value();
  clock.Advance(absl::Minutes(61));
  EXPECT_ERROR(Join(invitation, "192.0.2.10"), "expired at");
  EXPECT_ERROR(Join(invitation + "0", "192.0.2.10"), "unknown");
}

TEST_F(EnrolmentTest, InvitationsCertificatesAndTokensDoNotStandForEachOther) {
  const std::string invitation = Invite("FRA").value();
  const std::string uri =
      ReadCertificate(Join(Invite("FRA").value(), "192.0.2.10")->certificate())->uris.at(0);
  for (const std::string& secret :
       {invitation, invitation.substr(0, invitation.find('-')), uri.substr(uri.rfind(':') + 1)})
    EXPECT_ERROR(Identify({"Bearer " + secret, "FRA"}), "unknown or revoked");
  EXPECT_ERROR(Join(kAdminToken, "192.0.2.11"), "unknown");
  EXPECT_ERROR(Join(service.NewToken("pop", "FRA"), "192.0.2.11"), "unknown");
}

TEST_F(EnrolmentTest, ARefusedJoinChangesNothing) {
  const std::string invitation = Invite("FRA").value();
  const std::string good = std::exchange(signing_request, "nonsense");
  EXPECT_ERROR(Join(invitation, "192.0.2.10"), "not a signing request");
  EXPECT_THAT(Enrolled(), IsEmpty());
  signing_request = good;
  const std::string other = Join(Invite("SIN").value(), "192.0.2.10")->certificate();
  EXPECT_ERROR(Join(invitation, "192.0.2.10"), "sin-1 already has");
  ASSERT_OK(IdentifyBy(other).status());
  ASSERT_OK(Join(invitation, "192.0.2.11").status());
}

TEST_F(EnrolmentTest, TrustEndsWhenANodeIsReplacedOrRemoved) {
  const std::string first = Join(Invite("FRA").value(), "192.0.2.10")->certificate();
  const std::string second = Join(Invite("FRA").value(), "192.0.2.10")->certificate();
  const std::string third = Join(Invite("FRA", "FRA-1").value(), "192.0.2.11")->certificate();
  EXPECT_THAT(Enrolled(), ElementsAre("fra-1"));
  EXPECT_ERROR(IdentifyBy(first), "revoked");
  EXPECT_ERROR(IdentifyBy(second), "revoked");
  service.Start();
  ASSERT_OK(IdentifyBy(third).status());
  service.Ok("DELETE /v1/nodes/fra-1");
  service.Ok("POST /v1/nodes", R"({"node": "fra-1", "pop": "FRA", "ip": "192.0.2.11"})");
  EXPECT_ERROR(IdentifyBy(third), "revoked");
}

TEST_F(EnrolmentTest, AMachineThatJoinsAgainStaysItsNodeOrIsRefused) {
  const std::string first = Join(Invite("SIN").value(), "192.0.2.10")->certificate();
  const std::string own = R"({"pop": "sin", "node": "sin-1"})";
  EXPECT_ERROR(Join(Invite("FRA").value(), "192.0.2.11", own), "is for another, in FRA");
  EXPECT_ERROR(Join(Invite("SIN", "sin-2").value(), "192.0.2.11", own), "is for another");
  EXPECT_ERROR(Join(Invite("FRA").value(), "192.0.2.11", R"({"pop": "FRA", "node": "sin-1"})"),
               "is for another");
  ASSERT_OK(IdentifyBy(first).status());
  ASSERT_OK(Join(Invite("SIN").value(), "192.0.2.11", own).status());
  EXPECT_THAT(Enrolled(), ElementsAre("sin-1"));
  EXPECT_ERROR(IdentifyBy(first), "revoked");
}

TEST_F(EnrolmentTest, TheAuthorityMustBeOneThatMaySign) {
  const std::string key = NewPrivateKey().value();
  signing_request = SigningRequest(key).value();
  const std::string leaf = Join(Invite("FRA").value(), "192.0.2.10")->certificate();
  service.config.tls_pop_ca = service.config.tls_pop_ca_key = service.Write("leaf.pem", leaf + key);
  EXPECT_ERROR(service.Reload(), "may not sign others");
}

TEST_F(EnrolmentTest, OnlyANodeRenewsAndItStaysTheSameNode) {
  const std::string first = Join(Invite("FRA").value(), "192.0.2.10")->certificate();
  clock.Advance(absl::Hours(24 * 50));
  v1::RenewCertificateRequest request;
  request.set_signing_request(signing_request);
  v1::RenewCertificateResponse response;
  EXPECT_ERROR(api::RenewCertificate(service.parts(), {Role::kPop, "FRA"}, request, response),
               "only a node that has joined");
  ASSERT_OK(api::RenewCertificate(service.parts(), *IdentifyBy(first), request, response));
  EXPECT_EQ(ReadCertificate(response.certificate())->not_after, clock.Now() + absl::Hours(24 * 90));
  service.Ok("POST /v1/nodes", R"({"node": "fra-1", "pop": "SIN", "ip": "192.0.2.10"})");
  EXPECT_ERROR(IdentifyBy(response.certificate()), "fra-1, which is not enrolled in FRA");
}

TEST_F(EnrolmentTest, AnInvitationNeedsAPopAndTheAuthoritysKey) {
  EXPECT_ERROR(Invite("FRX"), "FRX");
  service.config.tls_pop_ca_key.clear();
  ASSERT_OK(service.Reload());
  EXPECT_ERROR(Invite("FRA"), "set tls.pop_ca_key");
}

}  // namespace
}  // namespace uptier
