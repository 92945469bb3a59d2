#include "service/planning/plan_feed.h"

#include <algorithm>

#include "base/runs.h"

namespace uptier {

void PlanFeed::Push(std::shared_ptr<const Plan> plan, std::shared_ptr<PlanChanges> changes) {
  // These two are destroyed after the lock is released.
  std::shared_ptr<const Plan> previous;
  std::vector<Step> forgotten;

  const absl::MutexLock lock(&mutex_);
  const bool continues = changes != nullptr;
  if (continues) steps_.push_back({version_, std::move(changes)});
  size_t entries = 0;
  size_t kept = 0;
  for (; continues && kept < std::min(steps_.size(), kVersionsRemembered); ++kept) {
    entries += steps_[steps_.size() - 1 - kept].changes->size();
    if (entries > kChangesRemembered) break;
  }
  for (; steps_.size() > kept; steps_.pop_front()) forgotten.push_back(std::move(steps_.front()));
  version_ = plan->version();
  previous = current_.Set(std::move(plan));
}

PlanFeed::Update PlanFeed::Since(uint64_t version, Scope scope) const {
  Update update;
  std::vector<Step> missed;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    update.plan = current();
    if (version != version_) {
      // A replica may have advanced several versions in one step, and the reader may hold a version
      // in the middle of that step.
      const auto after = std::ranges::upper_bound(steps_, version, {}, &Step::from_version);
      if (version > version_ || after == steps_.begin()) return update;
      missed.assign(std::prev(after), steps_.end());
      if (missed[0].from_version != version && missed[0].changes->compares()) return update;
    }
  }
  std::vector<OriginId> changed;
  for (const Step& step : missed) {
    if (!step.changes->AppendTo(changed, PlanChanges::Part::kNamedOrigins)) return update;
    if (scope == Scope::kAll && !step.changes->AppendTo(changed, PlanChanges::Part::kAddresses))
      return update;
  }
  SortAndDeduplicate(changed);
  update.changed = std::move(changed);
  return update;
}

bool PlanFeed::WaitForOtherThan(uint64_t version, absl::Duration timeout) const {
  const auto differs = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return version_ != version; };
  const absl::ReaderMutexLock lock(&mutex_);
  return mutex_.AwaitWithTimeout(absl::Condition(&differs), timeout);
}

}  // namespace uptier
