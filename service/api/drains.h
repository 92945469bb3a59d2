// Which machines the operator has taken out of use, and whose faults are therefore expected.

#pragma once

#include <algorithm>

#include "engine/plan/plan.h"

namespace uptier::api {

// Returns whether the node or its whole PoP is drained.
inline bool IsDrainedOrInDrainedPop(const Node& node, const Plan& plan) {
  return node.drained || std::ranges::count(plan.overrides().down, plan.pops().Find(node.pop)) > 0;
}

}  // namespace uptier::api
