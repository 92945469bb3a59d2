// The agent, `uptier agent`, which runs on each node. It follows the plan and installs it in the
// node's caches, sends probes, and checks other PoPs and origins as a witness.

#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "edge/agent/config.h"

namespace uptier::edge {

// Runs the agent until SIGTERM or SIGINT, and leaves the cache as it is then. SIGHUP reads
// `config_file` again.
absl::Status RunAgent(const std::string& config_file);

// Returns the warnings that the agent would give about the cache's configuration files as they are
// now, under its saved plan. The cache is not reloaded.
absl::StatusOr<std::vector<std::string>> CheckCacheConfig(const std::string& config_file);

}  // namespace uptier::edge
