// Admission holds a new PoP or origin address back until witnesses have reached it. Until then it
// is *unproven*. It is marked in the plan version that adds it, so it takes traffic unproven in no
// version. Nothing is held back in a contour that has too few witnesses (see Health::witnessed).

#pragma once

#include "engine/plan/plan.h"
#include "model/deployment.h"
#include "model/health.h"

namespace uptier {

// Marks the PoPs that have a node in `after`, and had none in `before`, as unreached in `health`,
// and as unproven if their contour has witnesses.
void HoldNewPops(const Nodes& before, const Nodes& after, const Inventory& pops, Health& health);

// Marks as unproven the servers of `after` that took no traffic in `before`. A server group that is
// left with no proven server keeps its old ones meanwhile, as `after.outgoing`, unless the scheme,
// Host header, SNI or path prefix has changed.
void HoldNewServers(const NamedOrigin& before, const Plan& plan, NamedOrigin& after);

// Returns the name of the contour whose witnesses check the servers of `group`.
inline const std::string& CheckingContour(const ServerGroup& group, const Inventory& pops) {
  return group.contour.empty() ? pops.ContourName(kHomeContour) : group.contour;
}

}  // namespace uptier
