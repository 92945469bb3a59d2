// Sends probes. These functions connect to any address that they are given, so the caller must
// check it with the address guard first. They block, and are thread-safe. Each connects from the
// address `from`, if that is given and of the same family.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/time/time.h"
#include "base/ip.h"

namespace uptier {

// Returns the round trip, in milliseconds, of a TCP handshake with the first of `ports` that
// answers, or 0 for a loss. Returns nullopt if this machine could not try.
std::optional<float> TimeConnect(IpAddress address, std::span<const uint16_t> ports,
                                 std::optional<IpAddress> from = {});

// An HTTP request whose first byte is to be timed.
struct TimedRequest {
  uint16_t port = 0;
  std::string host_header;
  std::string sni;  // Empty for plain HTTP.
  std::string path;

  // Returns an error if a name or the path is malformed. Customers choose them, so call this before
  // sending the request.
  absl::Status Check() const;

  auto operator<=>(const TimedRequest&) const = default;
};

class PinnedRequest;

// Has `request`, which goes to `address`, connect from `from`.
void ConnectFrom(std::optional<IpAddress> from, IpAddress address, const PinnedRequest& request);

// Returns a GET, not yet sent, of a URL that no cache has seen.
absl::StatusOr<std::unique_ptr<PinnedRequest>> Uncached(IpAddress address,
                                                        const TimedRequest& request,
                                                        absl::Duration timeout,
                                                        const std::string& ca_file);

struct FirstByte {
  float rtt_ms;
  float ttfb_ms;  // From the end of the handshakes.
};

// GETs a URL that no cache has seen, and returns its timings. The certificate is verified against
// `ca_file`, no redirect is followed, and no body is read. A status of 400 or more is an error,
// since a front end may have made it up without asking its backend.
absl::StatusOr<FirstByte> TimeFirstByte(IpAddress address, const TimedRequest& request,
                                        const std::string& ca_file,
                                        std::optional<IpAddress> from = {});

}  // namespace uptier
