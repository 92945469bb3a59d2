#include "service/config/secrets.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/os/certificates.h"
#include "base/os/digest.h"
#include "base/os/files.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr absl::Duration kExpiryNotice = absl::Hours(14 * 24);

// Returns the contents of `file`, which must hold the key of `certificate`.
absl::StatusOr<std::string> ReadKeyOf(const std::string& file, const std::string& certificate,
                                      const std::string& certificate_file) {
  ASSIGN_OR_RETURN(std::string key, ReadSmallFile(file));
  ASSIGN_OR_RETURN(const bool matches, Annotate(IsKeyOf(key, certificate), file));
  if (!matches) return BadInput(file, ": this is not the key of ", certificate_file);
  return key;
}

}  // namespace

absl::StatusOr<TlsMaterial> LoadTls(const Config& config, absl::Time now, Warnings& warnings) {
  TlsMaterial tls;
  if (config.tls_certificate.empty()) return tls;
  ASSIGN_OR_RETURN(tls.certificate, ReadSmallFile(config.tls_certificate));
  ASSIGN_OR_RETURN(const Certificate own,
                   Annotate(ReadCertificate(tls.certificate), config.tls_certificate));
  ASSIGN_OR_RETURN(tls.private_key,
                   ReadKeyOf(config.tls_private_key, tls.certificate, config.tls_certificate));
  if (own.not_after < now + kExpiryNotice) {
    warnings.Add(config.tls_certificate +
                 ": the certificate has expired, or will within two weeks");
  }
  if (config.tls_pop_ca.empty()) return tls;
  ASSIGN_OR_RETURN(tls.pop_ca, ReadSmallFile(config.tls_pop_ca));
  ASSIGN_OR_RETURN(const Certificate authority,
                   Annotate(ReadCertificate(tls.pop_ca), config.tls_pop_ca));
  if (config.tls_pop_ca_key.empty()) return tls;
  if (!authority.is_authority)
    return BadInput(config.tls_pop_ca, ": its first certificate may not sign others");
  if (authority.not_after < now + config.node_lifetime) {
    warnings.Add(config.tls_pop_ca +
                 ": the authority expires within tls.node_lifetime, and its nodes' certificates "
                 "will stop working then");
  }
  ASSIGN_OR_RETURN(tls.pop_ca, CertificatesIn(tls.pop_ca));  // It is sent to nodes.
  ASSIGN_OR_RETURN(tls.pop_ca_key, ReadKeyOf(config.tls_pop_ca_key, tls.pop_ca, config.tls_pop_ca));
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
