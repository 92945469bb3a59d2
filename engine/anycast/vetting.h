// Vetting finds the PoPs that are not where the inventory says, before they make unicast look like
// anycast.
//
// Such a PoP is a *suspect*. The *mesh* is the PoPs' round trips to each other. A PoP is *verified*
// once the mesh has checked it against Policy::links_to_verify others.

#pragma once

#include <optional>
#include <vector>

#include "base/ip.h"
#include "engine/anycast/light.h"
#include "engine/policy.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

struct Suspect {
  PopId pop;
  Conflict evidence;                // The PoP's conflict with the widest gap.
  std::optional<IpAddress> target;  // What the two PoPs probed, unless one probed the other.
  // False if the other PoP of each conflict may be the wrong one, and the error is small. Geography
  // then goes on using the location, since it is probably right and cannot be far off.
  bool mislocated = false;
};

struct Vetting {
  std::vector<Suspect> suspects;  // Sorted by PoP.
  std::vector<bool> is_suspect;   // Indexed by PoP.
};

// Returns the suspects. A PoP is suspect if its round trips to other PoPs are too short for its
// location. An unverified PoP is also suspect if it is an *outlier*: all that keeps many other PoPs
// from agreeing that a target is in one place. A small fleet allows no outlier, so there a single
// PoP's conflict counts as anycast.
Vetting VetPops(const Inventory& pops, const Aggregate& probes, const Policy& policy);

}  // namespace uptier
