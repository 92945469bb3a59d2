#include "edge/agent/plan_saver.h"

#include <algorithm>

namespace uptier::edge {

PlanSaver::PlanSaver(Path path, const HeldPlan& saved, const Clock& clock)
    : path_(std::move(path)), clock_(clock), newest_(saved) {
  if (saved.version > 0) saved_.Set(std::make_shared<const HeldPlan>(saved));
}

void PlanSaver::Note(const HeldPlan& plan, const v1::WatchResponse& changes) {
  const absl::MutexLock lock(&mutex_);
  is_saved_ = false;
  needs_writing_ |= !ChangesOnlyTheVersion(changes);
  if (changes.snapshot()) {
    newest_ = plan;
    return;
  }
  newest_.version = plan.version;
  newest_.state_id = plan.state_id;
  if (changes.has_fleet()) newest_.fleet = plan.fleet;
  for (const std::string& hostname : changes.removed_hostnames()) newest_.sites.erase(hostname);
  for (const v1::Site& site : changes.sites())
    newest_.sites[site.hostname()] = plan.sites.at(site.hostname());
}

absl::Status PlanSaver::Save() {
  constexpr int kPausesPerSave = 20;
  const absl::Time began = clock_.Now();
  std::shared_ptr<const HeldPlan> plan;
  bool needs_writing = false;
  {
    const absl::MutexLock lock(&mutex_);
    if (std::exchange(is_saved_, true) && last_.ok()) return last_;
    plan = std::make_shared<const HeldPlan>(newest_);
    needs_writing = std::exchange(needs_writing_, false) || !last_.ok();
  }
  if (needs_writing) last_ = SavePlan(*plan, path_);
  if (last_.ok()) saved_.Set(std::move(plan));
  due_ = began + std::max(kPausesPerSave * (clock_.Now() - began), absl::Seconds(1));
  return last_;
}

absl::Status PlanSaver::SaveWhenDue() { return clock_.Now() < due_ ? last_ : Save(); }

}  // namespace uptier::edge
