// IP addresses and prefixes, as small values.
//
// Both families share one 128-bit number line, with IPv4 at its mapped place (::ffff:0:0/96). So
// "::ffff:192.0.2.1" and "192.0.2.1" are one address, and one table serves both families.

#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/numeric/int128.h"
#include "base/status.h"

namespace uptier {

class IpAddress {
 public:
  IpAddress() = default;
  explicit IpAddress(absl::uint128 bits)
      : high_(absl::Uint128High64(bits)), low_(absl::Uint128Low64(bits)) {}

  static IpAddress V4(uint32_t bits) { return IpAddress(kV4Marker << 32 | bits); }

  // An address in its IPv6 form, in network byte order.
  using Bytes = std::array<uint8_t, 16>;
  static IpAddress FromBytes(const Bytes& bytes);
  Bytes ToBytes() const;

  // Parses an address of either family. Refuses leading zeros in IPv4, which some programs read as
  // octal.
  static absl::StatusOr<IpAddress> Parse(string_view text);

  // Parses as Parse does, but returns nullopt in place of an error, and so never allocates.
  static std::optional<IpAddress> TryParse(string_view text);

  bool is_v4() const { return high_ == 0 && low_ >> 32 == kV4Marker; }
  absl::uint128 bits() const { return absl::MakeUint128(high_, low_); }

  // Returns dotted decimal for IPv4, and the form of RFC 5952 for IPv6.
  std::string ToString() const;

  auto operator<=>(const IpAddress&) const = default;

  template <typename H>
  friend H AbslHashValue(H state, const IpAddress& address) {
    return H::combine(std::move(state), address.high_, address.low_);
  }

 private:
  static constexpr uint64_t kV4Marker = 0xFFFF;

  uint64_t high_ = 0;
  uint64_t low_ = 0;
};

// Returns 0.0.0.0, which stands for any address that nothing is known about. No origin has it.
inline IpAddress AnyAddress() { return IpAddress::V4(0); }

// Parses as IpAddress::Parse does, but refuses 0.0.0.0 and ::, which are what a failed DNS look-up
// often leaves behind.
absl::StatusOr<IpAddress> ParseOriginAddress(string_view text);

// A CIDR block of either family. Prefixes sort by first address, and each comes before the longer
// ones inside it.
class IpPrefix {
 public:
  IpPrefix() = default;

  // Returns the prefix that holds `address`. `length` counts within the address's own family.
  static IpPrefix Around(IpAddress address, int length);

  // Reads CIDR notation, or a bare address. Bits set past the length are an error.
  static absl::StatusOr<IpPrefix> Parse(string_view text);

  IpAddress first() const { return first_; }
  IpAddress last() const;
  int length() const;

  bool Contains(IpAddress address) const { return first_ <= address && address <= last(); }
  bool Overlaps(const IpPrefix& other) const {
    return Contains(other.first_) || other.Contains(first_);
  }

  std::string ToString() const;

  auto operator<=>(const IpPrefix&) const = default;

 private:
  IpAddress first_;
  uint8_t fixed_bits_ = 0;  // Out of 128, for either family.
};

}  // namespace uptier
