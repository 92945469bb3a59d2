// Decides which PoPs may connect to a named origin.
//
// Any may, unless the origin is registered as *upper tiers only*, for a firewall that lets in a
// list of addresses. Then only the PoPs of its hostname's pin may, or in a contour with no such
// PoP, its usual upper tiers. A failure never widens that set, since the firewall would not follow.

#pragma once

#include <vector>

#include "engine/plan/plan.h"
#include "engine/plan/route.h"

namespace uptier {

// The access to one origin under one plan, which it must not outlive.
class OriginAccess {
 public:
  OriginAccess(const Plan& plan, const NamedOrigin& origin);

  bool restricted() const { return !allowed_.empty(); }

  // Returns whether `pop` may connect. Nothing outside the fleet, which kNoPop stands for, may
  // connect to a restricted origin.
  bool Allows(PopId pop) const;

  // Returns the route of `edge`, whose decision is `decision`, through the PoPs that may connect.
  Route RouteOf(PopId edge, const Decision& decision) const;

  // Returns, sorted, the addresses of the nodes that may connect.
  std::vector<IpAddress> Addresses() const;

 private:
  const Plan& plan_;
  std::vector<UpperTiers> allowed_;  // For each contour. Empty if every PoP may connect.
};

}  // namespace uptier
