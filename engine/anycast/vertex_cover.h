// Finds the fewest PoPs whose wrong locations would explain a set of conflicts.
//
// That is a minimum vertex cover of the graph whose vertices are PoPs and whose edges are
// conflicts.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/anycast/light.h"
#include "model/inventory.h"

namespace uptier {

struct VertexCover {
  // The size of the smallest set of PoPs that has an end of every conflict.
  size_t fewest = 0;
  // Every PoP that is in some such set, by id. A lone conflict could be either end's fault, so it
  // makes `fewest` 1 and lists both.
  std::vector<PopId> pops;
};

// Returns the cover of `conflicts`. It is exact for connected components of up to
// kLargestExactComponent PoPs. In a larger component, the PoPs with the most conflicts go into the
// cover first, since that is where a wrong location shows.
VertexCover MinimumVertexCover(std::span<const Conflict> conflicts);

}  // namespace uptier
