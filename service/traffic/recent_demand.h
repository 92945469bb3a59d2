// Reads from the roll-ups what planning needs to know of the traffic.

#pragma once

#include <cstdint>
#include <map>

#include "engine/plan/demand.h"
#include "store/sql/database.h"

namespace uptier {

class Plan;

using MissesByOrigin = std::map<OriginId, std::map<PopId, uint64_t>>;

// Returns the edge misses of today and yesterday, in UTC, at each of `pops`.
absl::StatusOr<MissesByOrigin> ReadRecentMisses(Database& db, const Inventory& pops,
                                                absl::Time now);

// Returns as much of the demand as `plan` has a use for, without `without_module`. The hubs' hits
// are those of this hour and the two before it, so a hub that is dropped is tried again after that.
absl::StatusOr<Demand> ReadDemand(Database& db, const Plan& plan, absl::Time now);

}  // namespace uptier
