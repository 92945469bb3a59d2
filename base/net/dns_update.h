// Changes a name's addresses at its primary name server, by RFC 2136 with TSIG, over ldns.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/endpoint.h"
#include "base/ip.h"

namespace uptier {

// A shared secret that signs updates and their replies.
struct TsigKey {
  std::string algorithm;
  std::string name;
  std::string secret;  // In Base64.

  // Reads ALGORITHM:NAME:SECRET, as `nsupdate -y` takes it, or all that `keymgr -t` prints.
  static absl::StatusOr<TsigKey> Parse(string_view text);
};

// A name, the DNS zone that holds it, and that zone's primary server.
struct DnsName {
  std::string name;
  std::string zone;
  Endpoint server = {"", 53};  // The host is an IP address.
};

// Replaces the name's A and AAAA records in one update. The reply must be signed with the same key.
absl::Status ReplaceAddresses(const DnsName& name, const TsigKey& key,
                              std::span<const IpAddress> addresses, uint32_t ttl);

// Returns the longest TTL among the name's address records, or nullopt if it has none.
absl::StatusOr<std::optional<uint32_t>> LongestTtl(const DnsName& name);

}  // namespace uptier
