#include "edge/table/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

#include "edge/table/fields.h"

namespace uptier::table {
namespace {

constexpr Address::Ip kMappedV4 = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr size_t kV4Offset = 12;

}  // namespace

std::optional<Address> Address::Parse(std::string_view ip, uint16_t port) {
  const std::string text(ip);
  Address address = {kMappedV4, port};
  if (inet_pton(AF_INET, text.c_str(), &address.ip[kV4Offset]) == 1 ||
      inet_pton(AF_INET6, text.c_str(), address.ip.data()) == 1)
    return address;
  return std::nullopt;
}

std::optional<Address> Address::ParseEndpoint(std::string_view text) {
  const size_t colon = text.rfind(':');
  const std::optional<uint64_t> port = ParseNumber(text.substr(colon + 1));
  if (colon == std::string_view::npos || !port || *port > UINT16_MAX) return std::nullopt;
  text = text.substr(0, colon);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return Parse(text, *port);
}

std::optional<Address> Address::Of(const sockaddr& address) {
  Address result = {kMappedV4};
  if (address.sa_family == AF_INET) {
    const auto& v4 = reinterpret_cast<const sockaddr_in&>(address);
    std::memcpy(&result.ip[kV4Offset], &v4.sin_addr, sizeof v4.sin_addr);
  } else if (address.sa_family == AF_INET6) {
    const auto& v6 = reinterpret_cast<const sockaddr_in6&>(address);
    std::memcpy(result.ip.data(), &v6.sin6_addr, sizeof v6.sin6_addr);
  } else {
    return std::nullopt;
  }
  return result;
}

bool Address::is_v4() const {
  return std::equal(ip.begin(), ip.begin() + kV4Offset, kMappedV4.begin());
}

std::string Address::Host() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (is_v4()) return inet_ntop(AF_INET, &ip[kV4Offset], text.data(), text.size());
  return "[" + std::string(inet_ntop(AF_INET6, ip.data(), text.data(), text.size())) + "]";
}

socklen_t Address::CopyTo(sockaddr_storage& socket_address) const {
  if (is_v4()) {
    sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    std::memcpy(&v4.sin_addr, &ip[kV4Offset], sizeof v4.sin_addr);
    std::memcpy(&socket_address, &v4, sizeof v4);
    return sizeof v4;
  }
  sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
  std::memcpy(&v6.sin6_addr, ip.data(), sizeof v6.sin6_addr);
  std::memcpy(&socket_address, &v6, sizeof v6);
  return sizeof v6;
}

}  // namespace uptier::table
