// Checks whether things are alive, many at once. It goes where it is told, so the caller checks
// each address first.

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

struct ReachCheck {
  enum class Method : uint8_t {
    kConnect,  // A handshake, which the kernel makes by itself.
    kPeer,     // The program must also answer or hang up. No site is named, so no origin is asked.
    kRequest,  // `request`, which must have a status below 500.
  };

  Method method;
  std::vector<std::pair<IpAddress, uint16_t>> servers;  // One is enough.
  TimedRequest request;                                 // Its port is not used.
  std::optional<IpAddress> from;  // The address to connect from, if it matters.
};

struct ReachOutcome {
  bool up = false;
  bool maintenance = false;  // The best answer was a 503.
  std::string detail;
};

// In step with `checks`, with nothing where this machine could not try. Each tries one server,
// which `turn` chooses, and the rest only if that fails. A few hundred run at once, in order, and
// neither pass starts any after `timeout`. So it takes four of those at most.
std::vector<std::optional<ReachOutcome>> CheckReach(std::span<const ReachCheck> checks,
                                                    uint64_t turn, absl::Duration timeout,
                                                    const std::string& ca_file);

}  // namespace uptier
