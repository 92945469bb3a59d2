// The output of `uptier plan`.

#pragma once

#include <ostream>

#include "base/warnings.h"
#include "engine/plan/plan.h"
#include "report/table.h"

namespace uptier {

// Unless `edge` is kNoPop, it prints the plan as that PoP gets it.
void PrintPlan(const Plan& plan, PopId edge, Format format, std::ostream& out, Warnings& warnings);

}  // namespace uptier
