// The truth: what is known about origins from outside the probes. It is used to score decisions,
// and never reaches the engine.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "bench/replay/recording.h"

namespace uptier::replay {

struct Label {
  bool anycast = false;
  uint32_t instances = 0;  // 0 if it is not known.
};

using Labels = std::map<IpAddress, Label>;

// Reads a CSV file of ip, anycast and optionally sites, which is the number of anycast instances.
absl::StatusOr<Labels> ReadLabels(const std::string& path);

// Reads a CSV file of ip, pop and backend_rtt_ms: the round trip to the server itself, behind any
// front end.
absl::StatusOr<CostsByAddress> ReadBackendCosts(const std::string& path, const Inventory& pops);

}  // namespace uptier::replay
