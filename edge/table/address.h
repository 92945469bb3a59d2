// The address and port of a server, in the form that the table holds.

#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace uptier::table {

struct Address {
  using Ip = std::array<uint8_t, 16>;  // An IPv4 address is mapped into IPv6.

  Ip ip{};
  uint16_t port = 0;

  static std::optional<Address> Parse(std::string_view ip, uint16_t port = 0);
  // Parses what ToString returns.
  static std::optional<Address> ParseEndpoint(std::string_view text);
  static std::optional<Address> Of(const sockaddr& address);

  bool is_v4() const;
  std::string Host() const;  // In brackets for IPv6.
  std::string ToString() const { return Host() + ":" + std::to_string(port); }
  // Fills in `socket_address`, and returns its size.
  socklen_t CopyTo(sockaddr_storage& socket_address) const;

  auto operator<=>(const Address&) const = default;
};

}  // namespace uptier::table
