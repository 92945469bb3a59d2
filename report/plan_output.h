// The output of `uptier plan`.

#pragma once

#include <ostream>

#include "base/warnings.h"
#include "engine/plan/plan.h"
#include "report/table.h"

namespace uptier {

// Prints the plan, and adds its caveats to `warnings`. Unless `edge` is kNoPop, prints the plan as
// that PoP gets it.
void PrintPlan(const Plan& plan, PopId edge, Format format, std::ostream& out, Warnings& warnings);

}  // namespace uptier
