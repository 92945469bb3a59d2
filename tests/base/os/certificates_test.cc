#include "base/os/certificates.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;

class CertificatesTest : public testing::Test {
 protected:
  const absl::Time start = absl::FromUnixSeconds(1'800'000'000);
  const Certificate terms = {.common_name = "fra",
                             .dns_names = {"fra", "*.shop.example"},
                             .addresses = {"2001:db8::1"},
                             .uris = {"urn:example:1"},
                             .not_before = start,
                             .not_after = start + absl::Hours(24 * 365 * 30)};
  const Authority authority = NewAuthority(terms).value();
  const std::string key = NewPrivateKey().value();
  const std::string request = SigningRequest(key).value();
};

TEST_F(CertificatesTest, AnIssuedCertificateHasItsTermsAndTheAskersKey) {
  const std::string pem = Issue(authority, request, terms).value();
  const Certificate read = ReadCertificate(key + pem).value();
  EXPECT_EQ(read.common_name, "fra");
  EXPECT_THAT(read.dns_names, ElementsAre("fra", "*.shop.example"));
  EXPECT_THAT(read.uris, ElementsAre("urn:example:1"));
  EXPECT_EQ(read.not_before, terms.not_before);
  EXPECT_EQ(read.not_after, terms.not_after);
  EXPECT_TRUE(IsKeyOf(key, pem).value());
  EXPECT_FALSE(IsKeyOf(authority.private_key, pem).value());
}

TEST_F(CertificatesTest, ARequestMustProveItsKey) {
  std::string forged = request;
  char& in_signature = forged[forged.rfind("\n-----END") - 12];
  char& changed = in_signature == '\n' ? *(&in_signature - 1) : in_signature;
  changed = changed == 'A' ? 'B' : 'A';
  EXPECT_ERROR(Issue(authority, forged, terms), "not signed by its own key");
  EXPECT_ERROR(Issue(authority, key, terms), "not a signing request");
}

}  // namespace
}  // namespace uptier
