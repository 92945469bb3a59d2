// Compares the versions that were published before their changes were known (see plan_changes.h),
// and adds their moves to the history.

#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "absl/synchronization/mutex.h"
#include "service/planning/plan_changes.h"
#include "service/telemetry/metrics.h"
#include "store/store.h"

namespace uptier {

// Thread-safe. The moves of a version are lost if the process is killed before they are recorded.
class MoveRecorder {
 public:
  // The most versions that may wait. Each holds two plans, so the oldest beyond these are
  // abandoned: their moves are not recorded, and a watcher that needs them is sent the whole plan.
  static constexpr size_t kMostWaiting = 16;

  MoveRecorder(Store& store, Metrics& metrics) : store_(store), metrics_(metrics) {}

  // Queues `changes`, and never waits. `version` is unset for another replica's versions, whose
  // moves that replica records.
  void Add(std::shared_ptr<PlanChanges> changes, std::optional<VersionEntry> version);

  // Compares and records the oldest version that waits. Returns false if there is none.
  bool RecordOne();
  void RecordAll();

  // Gives `moves` the time, number and cause of `version`.
  static void Attribute(const VersionEntry& version, std::span<MoveEntry> moves);

  // Counts and logs a version whose moves have been stored.
  void Announce(const VersionEntry& version, size_t moves);

 private:
  struct Waiting {
    std::shared_ptr<PlanChanges> changes;
    std::optional<VersionEntry> version;
  };

  Store& store_;
  Metrics& metrics_;
  absl::Mutex recording_;  // So that RecordAll returns only when all is stored.
  absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(recording_);
  std::deque<Waiting> waiting_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
