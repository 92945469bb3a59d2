// Says whether enough probes have arrived for the engine to choose by measurement.

#pragma once

#include <vector>

#include "doctor/origins.h"

namespace uptier::doctor {

// An address has enough once two PoPs have had an answer from it, which is when the basis `probe`
// and the anycast check begin to apply.
void CheckProbes(const std::vector<ChosenOrigin>& origins, const Context& context,
                 Findings& findings);

}  // namespace uptier::doctor
