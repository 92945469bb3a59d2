// An explanation in words: what was chosen, why, what came second, and what the reader can do.

#pragma once

#include <string>

#include "engine/explain/explanation.h"
#include "engine/plan/plan.h"

namespace uptier {

// Unless `edge` is kNoPop, it also gives that PoP's route.
std::string ExplanationText(const Explanation& why, const Plan& plan, PopId edge);

}  // namespace uptier
