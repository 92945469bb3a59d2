#include "base/ip.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/dotted_decimal.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr int kV4Offset = 96;

absl::uint128 HostMask(int fixed_bits) {
  return fixed_bits >= 128 ? 0 : absl::Uint128Max() >> fixed_bits;
}

}  // namespace

IpAddress IpAddress::FromBytes(const Bytes& bytes) {
  absl::uint128 bits = 0;
  for (const uint8_t byte : bytes) bits = bits << 8 | byte;
  return IpAddress(bits);
}

IpAddress::Bytes IpAddress::ToBytes() const {
  Bytes bytes{};
  for (int i = 0; i < 16; ++i) bytes[i] = static_cast<uint8_t>(bits() >> 8 * (15 - i));
  return bytes;
}

std::optional<IpAddress> IpAddress::TryParse(string_view text) {
  if (const int64_t bits = ParseDottedDecimal(text); bits != kNoDottedDecimal) return V4(bits);
  if (!absl::StrContains(text, ':')) return std::nullopt;
  string_view bare = text;
  if (bare.front() == '[' && bare.back() == ']') bare = bare.substr(1, bare.size() - 2);

  std::array<char, INET6_ADDRSTRLEN> terminated{};
  Bytes bytes{};
  if (bare.size() < terminated.size() && !absl::StrContains(bare, '\0')) {
    std::ranges::copy(bare, terminated.begin());
    if (inet_pton(AF_INET6, terminated.data(), bytes.data()) == 1) return FromBytes(bytes);
  }
  return std::nullopt;
}

absl::StatusOr<IpAddress> IpAddress::Parse(string_view text) {
  if (const std::optional<IpAddress> address = TryParse(text)) return *address;
  return BadInput(Quote(text), " is not an IP address");
}

std::string IpAddress::ToString() const {
  if (is_v4()) {
    const auto octet = [this](int shift) { return low_ >> shift & 0xFF; };
    return absl::StrCat(octet(24), ".", octet(16), ".", octet(8), ".", octet(0));
  }
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, ToBytes().data(), text.data(), text.size());
}

absl::StatusOr<IpAddress> ParseOriginAddress(string_view text) {
  ASSIGN_OR_RETURN(const IpAddress address, IpAddress::Parse(text));
  if (address == AnyAddress() || address == IpAddress()) {
    return BadInput(Quote(text), " cannot be an origin's address");
  }
  return address;
}

IpPrefix IpPrefix::Around(IpAddress address, int length) {
  IpPrefix prefix;
  prefix.fixed_bits_ = length + (address.is_v4() ? kV4Offset : 0);
  prefix.first_ = IpAddress(address.bits() & ~HostMask(prefix.fixed_bits_));
  return prefix;
}

absl::StatusOr<IpPrefix> IpPrefix::Parse(string_view text) {
  const size_t slash = text.find('/');
  const absl::StatusOr<IpAddress> address = IpAddress::Parse(text.substr(0, slash));
  if (!address.ok()) return BadInput(Quote(text), " is not an IP prefix");

  const int longest = absl::StrContains(text, ':') ? 128 : 32;
  int length = longest;
  if (slash != string_view::npos) {
    const string_view digits = text.substr(slash + 1);
    if (!std::ranges::all_of(digits, absl::ascii_isdigit) || !absl::SimpleAtoi(digits, &length) ||
        length > longest) {
      return BadInput(Quote(text), " needs a length from 0 to ", longest);
    }
  }
  IpPrefix prefix;
  prefix.first_ = *address;
  prefix.fixed_bits_ = length + 128 - longest;
  if ((address->bits() & HostMask(prefix.fixed_bits_)) != 0) {
    return BadInput(Quote(text), " has bits set past its length");
  }
  return prefix;
}

IpAddress IpPrefix::last() const { return IpAddress(first_.bits() | HostMask(fixed_bits_)); }

int IpPrefix::length() const { return fixed_bits_ - (first_.is_v4() ? kV4Offset : 0); }

std::string IpPrefix::ToString() const { return absl::StrCat(first_.ToString(), "/", length()); }

}  // namespace uptier
