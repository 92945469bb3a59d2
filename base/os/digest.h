// Hashes and secrets, from OpenSSL.

#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/status.h"

namespace uptier {

// Returns the SHA-256 of `bytes` in lower-case hexadecimal.
std::string Sha256(string_view bytes);

// Returns the Sha256 of the concatenation of `parts`.
std::string Sha256OfParts(std::span<const std::string> parts);

// Returns the 32 raw bytes of HMAC-SHA-256.
std::string Hmac(string_view key, string_view message);

// Returns `bytes` bytes of cryptographic randomness, in hexadecimal.
absl::StatusOr<std::string> RandomHex(size_t bytes);

}  // namespace uptier
