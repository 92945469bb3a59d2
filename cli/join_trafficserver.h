// What `uptier join` does to this machine's Traffic Server.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "edge/agent/config.h"

namespace uptier {

// Returns where the agent can ask the plugin, if Traffic Server is installed and has such a port.
std::optional<Endpoint> FindTrafficServerEntry();

// Returns an error if InstallInTrafficServer is sure to fail. It changes nothing.
absl::Status CheckTrafficServer(const edge::AgentConfig& config, uint16_t tier_port);

// Adds uptier's lines to Traffic Server's files, and restarts it. If it then does not run the
// agent's files, the old files are put back.
absl::Status InstallInTrafficServer(const edge::AgentConfig& config, uint16_t tier_port);

// Returns the same steps in words, for the operator to take.
std::string TrafficServerSteps(const edge::AgentConfig& config, uint16_t tier_port);

}  // namespace uptier
