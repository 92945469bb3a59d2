// X.509 keys and certificates, from OpenSSL. All texts are PEM, and new keys are on the curve
// P-256.

#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/status.h"

namespace uptier {

// The start of the URI that marks the certificate of a node that has joined. The service keeps a
// token for the rest of the URI, and trusts the certificate until that is revoked.
inline constexpr char kNodeUriPrefix[] = "urn:uptier:node:";

// What a certificate says of its subject.
struct Certificate {
  std::string common_name;
  std::vector<std::string> dns_names;
  std::vector<std::string> addresses;  // ReadCertificate leaves these out.
  std::vector<std::string> uris;
  absl::Time not_before;
  absl::Time not_after;
  bool is_authority = false;  // Only ReadCertificate uses this.
};

// A certificate authority: its certificate, and the key that signs for it.
struct Authority {
  std::string certificate;
  std::string private_key;
};

// Returns the first certificate in `pem`.
absl::StatusOr<Certificate> ReadCertificate(const std::string& pem);

// Returns the certificates in `pem` and nothing else, so that no key in the same file is passed on.
absl::StatusOr<std::string> CertificatesIn(const std::string& pem);

// Returns whether `private_key` belongs to the first certificate in `certificate`. An encrypted key
// is an error, since nobody is there to enter its password.
absl::StatusOr<bool> IsKeyOf(const std::string& private_key, const std::string& certificate);

absl::StatusOr<std::string> NewPrivateKey();

// Returns a request to certify the key's public half, which also proves that the asker has the key.
absl::StatusOr<std::string> SigningRequest(const std::string& private_key);

// Returns a new authority, which signs its own certificate.
absl::StatusOr<Authority> NewAuthority(const Certificate& terms);

// Returns a certificate for TLS servers and clients. Only its key is taken from `signing_request`.
absl::StatusOr<std::string> Issue(const Authority& authority, const std::string& signing_request,
                                  const Certificate& terms);

}  // namespace uptier
