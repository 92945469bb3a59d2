// Holds a new PoP or origin address back until witnesses have reached it. This happens in the
// version that adds it, so there is none in which it takes traffic unproven.

#pragma once

#include "engine/plan/plan.h"
#include "model/deployment.h"
#include "model/health.h"

namespace uptier {

// Marks the PoPs that have a node in `after` and had none in `before`.
void HoldNewPops(const Nodes& before, const Nodes& after, const Inventory& pops, Health& health);

// Marks the servers that `after` has and `before` had not, and keeps the old ones on meanwhile.
void HoldNewServers(const NamedOrigin& before, const Plan& plan, NamedOrigin& after);

// The contour whose witnesses judge the servers of a post.
inline const std::string& CheckingContour(const ServerGroup& group, const Inventory& pops) {
  return group.contour.empty() ? pops.ContourName(kHomeContour) : group.contour;
}

}  // namespace uptier
