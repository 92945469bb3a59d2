// Which PoPs edges route through.

#pragma once

#include <vector>

#include "engine/plan/plan.h"

namespace uptier {

// Returns, for each PoP, whether a sticky choice or hub, a region, the spread, a pin or a
// hand-picked parent names it. No origin is decided, so this leaves out a PoP that only stands in
// for a failed one at some addresses.
std::vector<bool> UpperTiersInUse(const Plan& plan);

}  // namespace uptier
