// Replaces a state folder's contents with a backup. The old contents are moved aside, into
// "before-restore-TIME", and are never deleted.
//
// A running service's SQLite file cannot be replaced from outside. So the backup is unpacked into
// the state folder, and the service swaps it in itself.

#pragma once

#include <cstdint>

#include "base/os/clock.h"
#include "store/store.h"

namespace uptier {

// Restores `backup`, and returns whether a service was running on the folder. Overwriting an
// existing state needs `replace`. With a `url`, the state goes into that PostgreSQL database, where
// replicas find it. The backup is checked first, so a refusal changes nothing.
absl::StatusOr<bool> Restore(const Path& backup, const StateFolder& state, const std::string& url,
                             bool replace, Clock& clock);

// Swaps the staged backup into the running service's store. No other write may run meanwhile.
// FinishRestore must follow, whatever the result.
absl::Status SwapInRestore(Store& store, uint64_t current_version, absl::Time now);

// Reports `outcome` to the waiting Restore call, and removes the staged backup.
void FinishRestore(const StateFolder& state, const absl::Status& outcome);

}  // namespace uptier
