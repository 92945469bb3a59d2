// Has the fleet's witnesses try PoPs and origins, and says what their results mean.

#pragma once

#include <vector>

#include "doctor/context.h"
#include "uptier/v1/fleet.pb.h"
#include "uptier/v1/origins.pb.h"

namespace uptier::doctor {

// Tries `origins`, and the tier ports of the first `context.limit` PoPs that have a node in use.
// Only the results of PoPs count, since a firewall may well block a lone witness.
void CheckReach(const v1::ListNodesResponse& nodes,
                const std::vector<v1::RegisteredOrigin>& origins, const Context& context,
                Findings& findings);

}  // namespace uptier::doctor
