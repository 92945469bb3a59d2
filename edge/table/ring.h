// The consistent hash that gives each object a node of its upper tier. It is ketama, as nginx's
// `hash ... consistent` computes it, so that nodes with and without the module agree.

#pragma once

#include <cstdint>
#include <vector>

#include "edge/table/records.h"

namespace uptier::table {

// Returns the ring of `servers`, sorted.
std::vector<RingPoint> MakeRing(const std::vector<Server>& servers);

// Returns where an object lies on a ring. Its server is that of the next point.
uint32_t RingPosition(string_view hostname, string_view target);

}  // namespace uptier::table
