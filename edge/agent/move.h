// Puts a node under another service, or into another PoP, while its agent and its cache run on.

#pragma once

#include <string>

#include "edge/agent/config.h"

namespace uptier::edge {

// Checks that the service of `moved` answers the node's own credentials and knows it under that
// PoP. If it does not, and there is an `operator_token`, the node is enrolled there first, as
// `config`'s saved plan describes it.
absl::Status PrepareMove(const AgentConfig& config, const AgentConfig& moved,
                         const std::string& operator_token);

// A running agent takes it up within a moment, and it lasts through restarts.
absl::Status CommitMove(const AgentConfig& moved);

}  // namespace uptier::edge
