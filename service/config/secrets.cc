#include "service/config/secrets.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <algorithm>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "base/os/digest.h"
#include "base/os/files.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr absl::Duration kExpiryNotice = absl::Hours(14 * 24);

// Returns the object that `read` finds in `pem`, or null if there is none. An encrypted key counts
// as none, since nobody is there to enter its password.
template <typename T>
std::shared_ptr<T> FromPem(const std::string& pem, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                           void (*release)(T*)) {
  BIO* input = BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()));
  const absl::Cleanup cleanup = [input] {
    BIO_free(input);
    ERR_clear_error();
  };
  return {read(input, nullptr, nullptr, const_cast<char*>("")), release};
}

}  // namespace

absl::StatusOr<TlsMaterial> LoadTls(const Config& config, absl::Time now, Warnings& warnings) {
  TlsMaterial tls;
  if (config.tls_certificate.empty()) return tls;
  ASSIGN_OR_RETURN(tls.certificate, ReadSmallFile(config.tls_certificate));
  ASSIGN_OR_RETURN(tls.private_key, ReadSmallFile(config.tls_private_key));
  const auto certificate = FromPem(tls.certificate, PEM_read_bio_X509, X509_free);
  const auto key = FromPem(tls.private_key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (certificate == nullptr) {
    return BadInput(config.tls_certificate, ": this is not a certificate in PEM");
  }
  if (key == nullptr) {
    return BadInput(config.tls_private_key, ": this is not an unencrypted private key in PEM");
  }
  if (EVP_PKEY_eq(X509_get0_pubkey(certificate.get()), key.get()) != 1) {
    return BadInput(config.tls_private_key, ": this is not the key of ", config.tls_certificate);
  }
  if (time_t soon = absl::ToTimeT(now + kExpiryNotice);
      X509_cmp_time(X509_get0_notAfter(certificate.get()), &soon) < 0) {
    warnings.Add(config.tls_certificate +
                 ": the certificate has expired, or will within two weeks");
  }
  if (!config.tls_pop_ca.empty()) {
    ASSIGN_OR_RETURN(tls.pop_ca, ReadSmallFile(config.tls_pop_ca));
    if (FromPem(tls.pop_ca, PEM_read_bio_X509, X509_free) == nullptr) {
      return BadInput(config.tls_pop_ca, ": this is not a certificate in PEM");
    }
  }
  return tls;
}

absl::StatusOr<std::string> LoadAdminTokenHash(const Config& config) {
  constexpr size_t kHexDigits = 64;
  if (const std::string& hash = config.admin_token_sha256; !hash.empty()) {
    if (hash.size() == kHexDigits && std::ranges::all_of(hash, absl::ascii_isxdigit)) {
      return absl::AsciiStrToLower(hash);
    }
    return BadInput("auth.admin_token_sha256 must be ", kHexDigits, " hexadecimal digits");
  }
  if (config.admin_token_file.empty()) return "";
  ASSIGN_OR_RETURN(const std::string token, ReadSmallFile(config.admin_token_file));
  if (Trim(token).empty()) return BadInput(config.admin_token_file, ": the file is empty");
  return Sha256(Trim(token));
}

}  // namespace uptier
