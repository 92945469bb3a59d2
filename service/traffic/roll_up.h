// The leader's jobs on traffic: adding the journal to the roll-ups, and deleting old ones. Both
// work in transactions that are each too short to hold up another writer, and end early on `stop`.

#pragma once

#include "absl/synchronization/notification.h"
#include "store/store.h"
#include "stored.pb.h"

namespace uptier {

// Moves the oldest part of the journal into the roll-ups, and returns whether more is waiting. Each
// roll-up records how much of the journal it has, so the work may be interrupted at any point.
//
// A bucket has room for a fixed number of zones and hostnames. They get it as they first have
// traffic, the busiest first, and so a roll-up is either complete or absent. `on_batch` gets each
// batch once it is summed.
absl::StatusOr<bool> RollUpTraffic(
    Store& store, absl::Time now, const absl::Notification& stop,
    absl::FunctionRef<void(const stored::TrafficBatch&)> on_batch =
        [](const stored::TrafficBatch&) {});

absl::Status PruneTraffic(Store& store, absl::Time now, const absl::Notification& stop);

}  // namespace uptier
