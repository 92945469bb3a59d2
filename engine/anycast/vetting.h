// Finds the PoPs that are not where the inventory says, before they make unicast look like anycast.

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
  Conflict evidence;                // Its widest.
  std::optional<IpAddress> target;  // What the two PoPs probed, unless one probed the other.
};

struct Vetting {
  std::vector<Suspect> suspects;  // By PoP.
  std::vector<bool> is_suspect;   // For each PoP.
};

// Two things make a PoP suspect. Its round trips to other PoPs may be too short for its location.
// Or, where no such mesh vouches for it, it may be all that keeps a crowd of PoPs from agreeing
// that a target is in one place. In a small fleet a lone dissenter is believed.
Vetting VetPops(const Inventory& pops, const Aggregate& probes, const Policy& policy);

}  // namespace uptier
