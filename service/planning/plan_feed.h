// Where the current plan is posted, with what changed in recent versions.

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/latest.h"
#include "engine/plan/plan.h"

namespace uptier {

// Thread-safe. It keeps nothing for any one reader, so a slow reader costs the others nothing: it
// just asks later, and is told all that it missed.
class PlanFeed {
 public:
  static constexpr size_t kVersionsRemembered = 4096;
  static constexpr size_t kChangesRemembered = 2'000'000;

  struct Update {
    std::shared_ptr<const Plan> plan;
    // The entries that may differ, sorted. Nothing if that is not known, and all must be sent.
    std::optional<std::vector<OriginId>> changed;
  };

  // Null until the first plan is posted. It never waits for planning.
  std::shared_ptr<const Plan> current() const { return current_.Get(); }

  // `changed` is relative to the current plan. Without it, every reader starts afresh.
  void Push(std::shared_ptr<const Plan> plan, std::optional<std::vector<OriginId>> changed);

  // A round may change a million addresses. Each agent, which follows none, must not get a copy.
  enum class Scope : bool { kAll, kNamedOrigins };

  Update Since(uint64_t version, Scope scope = Scope::kAll) const;

  // Gives false if `version` is still the current one after `timeout`.
  bool WaitForOtherThan(uint64_t version, absl::Duration timeout) const;

 private:
  struct Step {
    uint64_t from_version;
    std::shared_ptr<const std::vector<OriginId>> changed;
    std::shared_ptr<const std::vector<OriginId>> named;  // Of those.
  };

  Latest<const Plan> current_;  // Apart from `mutex_`, so that watchers never delay a query.
  mutable absl::Mutex mutex_;
  uint64_t version_ ABSL_GUARDED_BY(mutex_) = 0;
  std::deque<Step> steps_ ABSL_GUARDED_BY(mutex_);
  size_t changes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace uptier
