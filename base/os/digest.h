// Hashes and secrets, from OpenSSL.

#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/status.h"

namespace uptier {

// SHA-256 in lower-case hexadecimal.
std::string Sha256(string_view bytes);

// The same, of `parts` joined.
std::string Sha256OfParts(std::span<const std::string> parts);

// The 32 bytes of HMAC-SHA-256.
std::string Hmac(string_view key, string_view message);

// `bytes` of cryptographic randomness, in hexadecimal.
absl::StatusOr<std::string> RandomHex(size_t bytes);

}  // namespace uptier
