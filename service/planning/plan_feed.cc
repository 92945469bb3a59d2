#include "service/planning/plan_feed.h"

#include <algorithm>

#include "base/runs.h"

namespace uptier {

void PlanFeed::Push(std::shared_ptr<const Plan> plan,
                    std::optional<std::vector<OriginId>> changed) {
  std::vector<OriginId> named;
  if (changed) std::ranges::copy_if(*changed, std::back_inserter(named), &OriginId::named);

  std::shared_ptr<const Plan> previous;  // Destroyed after the lock is released.
  const absl::MutexLock lock(&mutex_);
  const bool continues = changed.has_value();
  if (continues) {
    changes_ += changed->size();
    steps_.push_back({version_, std::make_shared<const std::vector<OriginId>>(*std::move(changed)),
                      std::make_shared<const std::vector<OriginId>>(std::move(named))});
  }
  while (!steps_.empty() &&
         (!continues || steps_.size() > kVersionsRemembered || changes_ > kChangesRemembered)) {
    changes_ -= steps_.front().changed->size();
    steps_.pop_front();
  }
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
    }
  }
  std::vector<OriginId>& changed = update.changed.emplace();
  for (const Step& step : missed) {
    const std::vector<OriginId>& entries = scope == Scope::kAll ? *step.changed : *step.named;
    changed.insert(changed.end(), entries.begin(), entries.end());
  }
  SortAndDeduplicate(changed);
  return update;
}

bool PlanFeed::WaitForOtherThan(uint64_t version, absl::Duration timeout) const {
  const auto differs = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return version_ != version; };
  const absl::ReaderMutexLock lock(&mutex_);
  return mutex_.AwaitWithTimeout(absl::Condition(&differs), timeout);
}

}  // namespace uptier
