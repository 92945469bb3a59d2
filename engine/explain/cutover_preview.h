// A preview of a cut-over: what would change if an origin went from its hand-picked parents to
// uptier's upper tiers.

#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/plan/plan.h"
#include "model/named_origin.h"

namespace uptier {

// The paths of an origin's misses, over all edges.
struct MissPaths {
  std::vector<PopId> upper_tiers;  // Sorted. Empty if every edge goes to the origin.

  // The PoPs that fetch from the origin, each of which fetches every object once.
  size_t fetchers = 0;

  // Mean round trips to the origin, over all edges. Both are absent if nothing places the origin,
  // or if any edge's path can be neither measured nor estimated.
  std::optional<double> to_origin_ms;  // From the PoP that fetches.
  std::optional<double> miss_ms;       // From the edge, through its upper tier.
};

struct CutoverPreview {
  MissPaths today;           // With the hand-picked parents.
  MissPaths proposed;        // With uptier's upper tiers.
  size_t edges = 0;          // The PoPs that have nodes, or all PoPs if none has.
  size_t edges_enabled = 0;  // The edges that are cut over already.
  size_t edges_changed = 0;  // The edges whose first hop would change.
  uint64_t misses = 0;       // At those edges, of the misses that were given.
};

// `misses` has the origin's misses at each edge, by which the round trips are weighted. If no edge
// has any, all edges count alike.
CutoverPreview PreviewCutover(const NamedOrigin& origin, const Plan& plan,
                              const std::map<PopId, uint64_t>& misses = {});

}  // namespace uptier
