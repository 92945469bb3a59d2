// `uptier bypass`, which takes one node out of tiered caching.

#pragma once

#include "base/warnings.h"
#include "edge/agent/config.h"

namespace uptier::edge {

// Makes the node go straight to every origin, or follow the plan again. The change needs neither
// the agent nor the service, and holds until it is undone.
absl::Status SetBypass(const AgentConfig& config, bool bypassed, Warnings& warnings);

}  // namespace uptier::edge
