// Hysteresis for hubs, by the same limits as for upper tiers.

#pragma once

#include <map>

#include "engine/stability/hysteresis.h"

namespace uptier {

// Returns the next StickyChoices::hubs, which are none unless a zone uses hubs.
std::map<PopId, HubsByEdge> ChooseStickyHubs(const Plan& draft, ReplanReason reason,
                                             const Stability& stability);

}  // namespace uptier
