// Deletes old rows, so that no table grows for ever.

#pragma once

#include <cstdint>

#include "absl/time/time.h"
#include "store/store.h"

namespace uptier {

// How much history is kept. The newest version always is.
struct Retention {
  int64_t rounds;  // The most distinct sets of measurements among the versions.
  int64_t bytes;   // The most room for the versions and their blobs.

  // Of the versions before the newest this many, only those that a round or the operator made are
  // kept, so that a busy customer cannot push those out.
  int64_t versions = 100'000;
  int64_t moves = 1'000'000;
  // Of the audit entries before the newest this many, only the operator's are kept, for `longest`.
  int64_t audit_entries = 5'000'000;

  // Also how long a retired hostname is remembered. No cache keeps an unused object for so long.
  absl::Duration longest = absl::Hours(24) * 365 * 2;
};

// Deletes what `retention` does not cover, in transactions that are each too short to hold up
// another writer. Leaves the unused blobs to SweepBlobs. Only the leader may prune.
absl::Status Prune(Store& store, const Retention& retention, absl::Time now);

}  // namespace uptier
