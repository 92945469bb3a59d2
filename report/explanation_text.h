// An explanation in words: what was chosen, why, what came second, and what the reader can do.

#pragma once

#include <string>

#include "engine/explain/explanation.h"
#include "engine/plan/plan.h"

namespace uptier {

// Returns the explanation as wrapped text. Unless `edge` is kNoPop, the text also has that PoP's
// route.
std::string ExplanationText(const Explanation& why, const Plan& plan, PopId edge);

}  // namespace uptier
