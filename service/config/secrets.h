// Loads the TLS keys and the operator's token that a configuration names.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "base/warnings.h"
#include "service/config/config.h"

namespace uptier {

// The contents of the TLS files, in PEM. All are empty without TLS.
struct TlsMaterial {
  std::string certificate;
  std::string private_key;
  std::string pop_ca;
  std::string pop_ca_key;

  bool operator==(const TlsMaterial&) const = default;
};

// Returns the TLS files' contents, after checking that the key belongs to the certificate. Warns if
// the certificate expires soon after `now`.
absl::StatusOr<TlsMaterial> LoadTls(const Config& config, absl::Time now, Warnings& warnings);

// Returns the SHA-256 of the operator's token, or "" if there is none.
absl::StatusOr<std::string> LoadAdminTokenHash(const Config& config);

}  // namespace uptier
