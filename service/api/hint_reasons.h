// Tells a client what a zone's hints did in a decision, so that it need not know the rules.

#pragma once

#include "engine/plan/plan.h"
#include "uptier/v1/hints.pb.h"

namespace uptier::api {

// Returns the reasons of `decision`, which `plan` made. For an edge, pass Plan::For(edge).
v1::Reasons ReasonsOf(const Decision& decision, const Plan& plan);

}  // namespace uptier::api
