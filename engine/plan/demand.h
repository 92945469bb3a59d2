// The *demand* is what a plan knows of the traffic that nodes have counted. It is part of the
// sticky choices, so it changes only with a round, and every replica has the same.

#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "model/inventory.h"
#include "model/origin_id.h"

namespace uptier {

// The requests that a hub took for one origin, and how many of them its cache answered.
struct HubHits {
  uint64_t requests = 0;
  uint64_t hits = 0;

  bool operator==(const HubHits&) const = default;
};

struct Demand {
  // For each edge, its misses in the zones that use hubs.
  std::map<PopId, double> by_edge;
  // For each origin, its misses at all edges. The keys are those of Weights. It is empty unless a
  // PoP has a capacity.
  std::map<OriginId, double> by_origin;
  // By origin, as in `by_origin`, and then by hub.
  std::map<OriginId, std::map<PopId, HubHits>> at_hubs;
  // The PoPs that have a node with no module, which would decline to be a hub.
  std::vector<PopId> without_module;

  bool operator==(const Demand&) const = default;
};

}  // namespace uptier
