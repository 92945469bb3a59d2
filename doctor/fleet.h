// `uptier doctor` for the fleet. It connects to nothing but the service. The agents report on their
// own nodes, and try the PoPs and origins as they do for `uptier reach`, so the address guard and
// an origin's `upper_tiers_only` hold.

#pragma once

#include "doctor/context.h"

namespace uptier::doctor {

// `context` calls the service as an operator.
Findings CheckFleet(const Context& context);

}  // namespace uptier::doctor
