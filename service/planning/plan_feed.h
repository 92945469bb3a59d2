// The plan feed, from which queries and watchers read the current plan, and learn which entries
// changed in recent versions. A watcher loops:
//
//   PlanFeed::Update update = plan_feed.Since(version);
//   Send(update);
//   version = update.plan->version();
//   plan_feed.WaitForOtherThan(version, timeout);

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/latest.h"
#include "engine/plan/plan.h"
#include "service/planning/plan_changes.h"

namespace uptier {

// Holds the current plan and a bounded history of changes.
//
// Thread-safe. It keeps no state for any one reader, so a slow reader costs the others nothing:
// that reader asks later, and is told all that it missed.
class PlanFeed {
 public:
  static constexpr size_t kVersionsRemembered = 4096;
  static constexpr size_t kChangesRemembered = 2'000'000;

  struct Update {
    std::shared_ptr<const Plan> plan;
    // The entries that may differ, sorted. Unset if they are not known, and so the whole plan must
    // be sent.
    std::optional<std::vector<OriginId>> changed;
  };

  // Returns the current plan, or null before the first Push. It never waits for planning.
  std::shared_ptr<const Plan> current() const { return current_.Get(); }

  // Makes `plan` the current plan. `changes` are those since the previous one. If they are null,
  // every reader must read the whole plan again.
  void Push(std::shared_ptr<const Plan> plan, std::shared_ptr<PlanChanges> changes);

  // Which changes a reader wants. A round may change a million addresses, and agents follow only
  // named origins, so they must neither wait for that list nor each get a copy of it.
  enum class Scope : bool { kAll, kNamedOrigins };

  // Returns the current plan, with the entries that may have changed since `version`. It may
  // have to compare plans: see PlanChanges.
  Update Since(uint64_t version, Scope scope = Scope::kAll) const;

  // Waits until the current version is not `version`. Returns false if `timeout` passes first.
  bool WaitForOtherThan(uint64_t version, absl::Duration timeout) const;

 private:
  // The changes of one Push.
  struct Step {
    uint64_t from_version;
    std::shared_ptr<PlanChanges> changes;
  };

  Latest<const Plan> current_;  // Not under `mutex_`, so that watchers never delay a query.
  mutable absl::Mutex mutex_;
  uint64_t version_ ABSL_GUARDED_BY(mutex_) = 0;
  std::deque<Step> steps_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
