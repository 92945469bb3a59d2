// Hands the follower's plan to the agent's main thread, and saves it on the way.

#pragma once

#include <memory>

#include "absl/synchronization/mutex.h"
#include "base/latest.h"
#include "base/os/clock.h"
#include "edge/held_plan.h"

namespace uptier::edge {

// Copying and saving a plan cost as much as it is large, so neither is done for each update, nor on
// the follower's thread.
class PlanSaver {
 public:
  // `saved` is what `path` holds.
  PlanSaver(Path path, const HeldPlan& saved, const Clock& clock);

  // Notes an update that the follower has applied to `plan`. Thread-safe, unlike the rest.
  void Note(const HeldPlan& plan, const v1::WatchResponse& changes);

  // Saves the newest plan, unless that is done already. A new version alone is not written to the
  // file.
  absl::Status Save();

  // Like Save, but takes no more than a small share of the time.
  absl::Status SaveWhenDue();

  // Returns the plan that was last saved, or null. Only that may be rendered, so that a restart
  // never undoes a purge. Thread-safe.
  std::shared_ptr<const HeldPlan> saved() const { return saved_.Get(); }

 private:
  const Path path_;
  const Clock& clock_;
  absl::Mutex mutex_;
  HeldPlan newest_ ABSL_GUARDED_BY(mutex_);
  bool is_saved_ ABSL_GUARDED_BY(mutex_) = true;
  bool needs_writing_ ABSL_GUARDED_BY(mutex_) = false;
  Latest<const HeldPlan> saved_;
  absl::Time due_;
  absl::Status last_;
};

}  // namespace uptier::edge
