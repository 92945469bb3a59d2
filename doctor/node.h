// `uptier doctor` on a node. It changes nothing there, and reloads no cache.

#pragma once

#include "doctor/context.h"
#include "edge/agent/config.h"

namespace uptier::doctor {

// Returns whether this machine has an agent whose configuration is `config_file`. The package
// installs that file everywhere, so one that names no service and has never run does not count.
bool HasAgent(const std::string& config_file);

// `context` calls the service with the agent's own credentials.
Findings CheckNode(const edge::AgentConfig& config, const Context& context);

}  // namespace uptier::doctor
