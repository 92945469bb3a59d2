// Compares the operator's nginx blocks with the plan. The agent's own warnings name only the first
// mistake of each kind, and leave out what may be meant, so this adds the rest.

#pragma once

#include "doctor/findings.h"
#include "edge/held_plan.h"
#include "edge/nginx/config_tree.h"
#include "edge/render/rendering.h"

namespace uptier::doctor {

// Finds the names that are served but not registered or the other way round, what keeps a miss from
// its upper tier, and the problems of the certificates that clients get.
void CheckNginxBlocks(const edge::NginxConfig& config, const edge::HeldPlan& plan,
                      const edge::RenderSettings& settings, absl::Time now, Findings& findings);

}  // namespace uptier::doctor
