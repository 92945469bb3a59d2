#include "edge/agent/renewal.h"

#include "base/os/certificates.h"
#include "base/os/files.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

class RenewalTest : public testing::Test {
 protected:
  absl::StatusOr<std::string> Certify(const std::string& request, absl::Time now) const {
    return Issue(authority, request,
                 {.common_name = "fra",
                  .uris = {uri},
                  .not_before = now,
                  .not_after = now + absl::Hours(100)});
  }

  void Hold() {
    const std::string key = NewPrivateKey().value();
    ASSERT_OK(
        WriteFile(file, Certify(SigningRequest(key).value(), start).value() + key, Access::kOwner));
  }

  // Returns whether a check after `hours` replaces the file.
  bool Renews(int hours, const absl::Status& answer = absl::OkStatus()) {
    const std::string before = ReadFile(file).value();
    const absl::Time now = start + absl::Hours(hours);
    const auto sign = [&](const auto& request) -> absl::StatusOr<v1::RenewCertificateResponse> {
      RETURN_IF_ERROR(answer);
      v1::RenewCertificateResponse response;
      response.set_certificate(Certify(request.signing_request(), now).value());
      response.set_pop_ca(authority.certificate);
      return response;
    };
    EXPECT_EQ(RenewWhenDue(file, ca_file, now, sign), absl::Minutes(10));
    return ReadFile(file).value() != before;
  }

  const absl::Time start = absl::FromUnixSeconds(1'800'000'000);
  const Authority authority =
      NewAuthority({.common_name = "ca", .not_before = start, .not_after = start}).value();
  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  const std::string file = folder.path() / "node.pem";
  const std::string ca_file = folder.path() / "pop-ca.pem";
  std::string uri = std::string(kNodeUriPrefix) + "1";
};

TEST_F(RenewalTest, ANewKeyIsCertifiedAtHalfTime) {
  Hold();
  const std::string first = ReadFile(file).value();
  EXPECT_FALSE(Renews(49));
  EXPECT_FALSE(Renews(50, absl::UnavailableError("down")));
  EXPECT_TRUE(Renews(50));
  EXPECT_FALSE(Renews(99));
  EXPECT_EQ(ReadFile(ca_file).value(), authority.certificate);
  const std::string second = ReadFile(file).value();
  EXPECT_TRUE(IsKeyOf(second, second).value());
  EXPECT_FALSE(IsKeyOf(first, second).value());
}

TEST_F(RenewalTest, TheOperatorsOwnCertificateIsLeftAlone) {
  uri = "spiffe://cdn.example/fra";
  Hold();
  EXPECT_FALSE(Renews(90));
}

}  // namespace
}  // namespace uptier::edge
