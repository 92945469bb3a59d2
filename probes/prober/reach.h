// Checks whether servers are up, many at once. CheckReach connects to any address that it is given,
// so the caller must check each one first.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "base/ip.h"
#include "probes/prober/prober.h"

namespace uptier {

// One thing to check, which is up if any of its servers is.
struct ReachCheck {
  enum class Method : uint8_t {
    // A TCP handshake must complete, which the server's kernel does by itself.
    kConnect,
    // The cache must also answer a request or hang up. No site is named, so no origin is asked.
    kPeer,
    // The answer to `request` must have a status below 500.
    kRequest,
  };

  Method method;
  std::vector<std::pair<IpAddress, uint16_t>> servers;
  TimedRequest request;           // For kRequest. Its port is not used.
  std::optional<IpAddress> from;  // The address to connect from, if it matters.
};

struct ReachOutcome {
  bool up = false;
  bool maintenance = false;  // The best answer was a 503.
  std::string detail;
  bool timed_out = false;
};

// Returns an outcome for each of `checks`, or nullopt where this machine could not try.
//
// A first pass tries one server of each check, which `turn` chooses, and a second pass tries the
// rest where that failed. A few hundred attempts run at once, in order. Each lasts at most
// `timeout`, and a pass starts none after its own first `timeout`, so the call blocks for at most
// four times `timeout`.
std::vector<std::optional<ReachOutcome>> CheckReach(std::span<const ReachCheck> checks,
                                                    uint64_t turn, absl::Duration timeout,
                                                    const std::string& ca_file);

}  // namespace uptier
