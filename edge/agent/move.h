// `uptier move`, which puts a node under another service, or into another PoP, while its agent and
// its cache keep running.

#pragma once

#include <string>

#include "edge/agent/config.h"

namespace uptier::edge {

// Checks that the service of `moved` accepts the node's own credentials and knows the node under
// that PoP. If the service does not know it, and there is an `operator_token`, the node is enrolled
// there first, as `config`'s saved plan describes it.
absl::Status PrepareMove(const AgentConfig& config, const AgentConfig& moved,
                         const std::string& operator_token);

// Records the move in the state folder. A running agent follows it within a moment, and it lasts
// through restarts.
absl::Status CommitMove(const AgentConfig& moved);

}  // namespace uptier::edge
