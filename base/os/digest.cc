#include "base/os/digest.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>
#include <memory>

#include "absl/strings/escaping.h"

namespace uptier {
namespace {

std::string Hash(const auto& parts) {
  static const EVP_MD* const kSha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  std::array<unsigned char, 32> digest{};
  bool ok = EVP_DigestInit_ex(context.get(), kSha256, nullptr) == 1;
  for (const auto& part : parts) {
    ok = ok && EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1;
  }
  // Only a lack of memory can cause this, and going on would make all secrets equal.
  if (!ok || EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) std::abort();
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace

std::string Sha256(string_view bytes) { return Hash(std::array{bytes}); }

std::string Sha256OfParts(std::span<const std::string> parts) { return Hash(parts); }

absl::StatusOr<std::string> RandomHex(size_t bytes) {
  std::string random(bytes, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(random.data()), static_cast<int>(bytes)) != 1) {
    return absl::InternalError("the system has no randomness to give");
  }
  return absl::BytesToHexString(random);
}

std::string Hmac(string_view key, string_view message) {
  std::array<unsigned char, 32> mac{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(), mac.data(),
           nullptr) == nullptr) {
    std::abort();  // Only a lack of memory can cause this.
  }
  return {mac.begin(), mac.end()};
}

}  // namespace uptier
