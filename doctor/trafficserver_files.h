// Compares the operator's Traffic Server files with the plan.

#pragma once

#include "base/os/files.h"
#include "doctor/findings.h"
#include "edge/held_plan.h"
#include "edge/render/rendering.h"

namespace uptier::doctor {

// Finds the names that are mapped but not registered or the other way round, and what keeps every
// reply out of the cache. `folder` holds records.config and the others.
void CheckTrafficServerFiles(const Path& folder, const edge::HeldPlan& plan,
                             const edge::RenderSettings& settings, Findings& findings);

}  // namespace uptier::doctor
