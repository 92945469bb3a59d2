// Puts a backup in the place of a state folder's contents. What was there is moved aside, into
// "before-restore-TIME", and never deleted.
//
// A running service cannot have its database taken from under it. So the backup is unpacked beside
// it, and the service swaps it in itself.

#pragma once

#include <cstdint>

#include "base/os/clock.h"
#include "store/store.h"

namespace uptier {

// Gives whether a running service took the backup. A folder that has a database needs `replace`.
// With a `url`, the state goes into PostgreSQL, where replicas find it.
absl::StatusOr<bool> Restore(const Path& backup, const StateFolder& state, const std::string& url,
                             bool replace, Clock& clock);

// The service's half. No other write may run meanwhile. Whatever happens, FinishRestore must
// follow.
absl::Status SwapInRestore(Store& store, uint64_t current_version, absl::Time now);
void FinishRestore(const StateFolder& state, const absl::Status& outcome);

}  // namespace uptier
