#include "service/config/secrets.h"

#include <openssl/pem.h>
#include <openssl/x509.h>

#include "base/os/digest.h"
#include "tests/service/config/config_fixture.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SecretsTest : public ConfigFilesTest {
 protected:
  // Writes a new key, and a certificate for it that lasts 30 days. Returns the file with both.
  std::string NewIdentity(string_view name) {
    EVP_PKEY* key = EVP_EC_gen("P-256");
    X509* certificate = X509_new();
    ASN1_TIME_set(X509_getm_notBefore(certificate), absl::ToTimeT(clock.Now()));
    ASN1_TIME_set(X509_getm_notAfter(certificate),
                  absl::ToTimeT(clock.Now() + absl::Hours(30 * 24)));
    X509_set_pubkey(certificate, key);
    X509_sign(certificate, key, EVP_sha256());
    std::string path = service.Write(name, "");
    BIO* file = BIO_new_file(path.c_str(), "w");
    PEM_write_bio_X509(file, certificate);
    PEM_write_bio_PrivateKey(file, key, nullptr, nullptr, 0, nullptr, nullptr);
    BIO_free(file);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return path;
  }

  absl::Status Tls() { return LoadTls(config, clock.Now(), warnings).status(); }
};

TEST_F(SecretsTest, TheKeyMustBeTheCertificatesOwn) {
  const std::string junk = service.Write("junk", "junk");
  config.tls_certificate = config.tls_private_key = junk;
  EXPECT_ERROR(Tls(), "not a certificate");
  config.tls_certificate = NewIdentity("own.pem");
  EXPECT_ERROR(Tls(), "private key");
  config.tls_private_key = NewIdentity("other.pem");
  EXPECT_ERROR(Tls(), "not the key of");
  config.tls_private_key = config.tls_certificate;
  ASSERT_OK(Tls());
  config.tls_pop_ca = junk;
  EXPECT_ERROR(Tls(), "not a certificate");
}

TEST_F(SecretsTest, WarnsTwoWeeksBeforeTheCertificateExpires) {
  config.tls_certificate = config.tls_private_key = NewIdentity("own.pem");
  clock.Advance(absl::Hours(15 * 24));
  ASSERT_OK(Tls());
  EXPECT_THAT(warnings.Lines(), IsEmpty());
  clock.Advance(absl::Hours(2 * 24));
  ASSERT_OK(Tls());
  EXPECT_THAT(warnings.Lines(), ElementsAre(HasSubstr("expired")));
}

TEST_F(SecretsTest, TheAdminTokenIsGivenAsAHashOrInAFile) {
  EXPECT_EQ(LoadAdminTokenHash({}).value(), "");
  EXPECT_EQ(LoadAdminTokenHash({.admin_token_sha256 = std::string(64, 'A')}).value(),
            std::string(64, 'a'));
  EXPECT_ERROR(LoadAdminTokenHash({.admin_token_sha256 = "abc"}), "hexadecimal");
  EXPECT_EQ(LoadAdminTokenHash({.admin_token_file = service.Write("token", "secret\n")}).value(),
            Sha256("secret"));
  EXPECT_ERROR(LoadAdminTokenHash({.admin_token_file = service.Write("token", "\n")}), "empty");
}

}  // namespace
}  // namespace uptier
