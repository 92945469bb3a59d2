#include "engine/health/check_results.h"

#include <algorithm>
#include <tuple>

namespace uptier {

string_view Name(CheckStatus status) {
  return status == CheckStatus::kUp ? "up" : status == CheckStatus::kDown ? "down" : "maintenance";
}

std::optional<CheckStatus> ParseCheckStatus(string_view name) {
  for (const CheckStatus status :
       {CheckStatus::kUp, CheckStatus::kMaintenance, CheckStatus::kDown}) {
    if (name == Name(status)) return status;
  }
  return std::nullopt;
}

void CheckResults::Extend(Run& run, const CheckResult& result, absl::Time time) const {
  if (run.checks > 0 && time < run.latest) return;
  if (IsExpired(run.latest)) run = {};
  if (run.checks == 0 || run.status == CheckStatus::kUp) run.not_up_since = time;
  if (run.status != result.status) run.checks = 0;
  // Checks that come too soon count as one, so a witness cannot confirm a failure early.
  if (run.checks == 0 || time - run.counted >= policy_.interval / 2) {
    run.checks = std::min(run.checks + 1, int{UINT16_MAX});
    run.counted = time;
  }
  run.status = result.status;
  run.latest = time;
  run.detail = result.detail;
}

void CheckResults::Note(const Observer& observer, std::span<const CheckResult> results,
                        std::optional<bool> isolated, absl::Time asked) {
  newest_ = std::max(newest_, asked);
  for (const CheckResult& result : results) {
    Subject& subject = subjects_[result.subject];
    if (result.status != CheckStatus::kUp) {
      if (asked <= subject.failures_dropped) continue;
      subject.last_failure = std::max(subject.last_failure, asked);
    }
    Extend(subject.runs[observer], result, asked);
  }
  if (!isolated) return;
  const bool counts = *isolated && asked > subjects_[PopSubject(observer.witness)].failures_dropped;
  Extend(self_reports_[observer], {"", counts ? CheckStatus::kDown : CheckStatus::kUp}, asked);
}

void CheckResults::DropFailuresOf(const std::string& pop, absl::Time now) {
  newest_ = std::max(newest_, now);
  Subject& subject = subjects_[PopSubject(pop)];
  subject.failures_dropped = now;
  std::erase_if(subject.runs,
                [](const auto& entry) { return entry.second.status != CheckStatus::kUp; });
  // The reports themselves stay, since they show that the PoP's agents are present.
  for (auto& [observer, run] : self_reports_) {
    if (observer.witness == pop) run.status = CheckStatus::kUp;
  }
}

bool CheckResults::MayHaveFailed(const std::string& subject) const {
  const auto found = subjects_.find(subject);
  return found != subjects_.end() && !IsExpired(found->second.last_failure);
}

void CheckResults::Expire(absl::Time now) {
  now_ = now;
  const auto stale = [&](const auto& entry) {
    return entry.second.latest > now || IsExpired(entry.second.latest);
  };
  std::erase_if(self_reports_, stale);
  if (newest_ <= now && !IsExpired(swept_)) return;
  swept_ = newest_ = now;
  for (auto& [name, subject] : subjects_) {
    std::erase_if(subject.runs, stale);
    subject.failures_dropped = std::min(subject.failures_dropped, now);
  }
  absl::erase_if(subjects_, [&](const auto& entry) {
    return entry.second.runs.empty() && IsExpired(entry.second.failures_dropped);
  });
}

bool CheckResults::HasNodeWithPeers(const std::string& witness) const {
  for (auto report = self_reports_.lower_bound({witness});
       report != self_reports_.end() && report->first.witness == witness; ++report) {
    if (report->second.status == CheckStatus::kUp) return true;
  }
  return false;
}

std::vector<MergedResult> CheckResults::Merge(const Runs& runs,
                                              const WitnessSet& witness_set) const {
  const auto severity = [](const MergedResult& result) {
    return std::tuple(result.confirmed, result.status, result.isolated, result.checks);
  };
  std::vector<MergedResult> merged_results;
  for (const auto& [observer, run] : runs) {
    const auto witness = witness_set.find(observer.witness);
    if (witness == witness_set.end() || IsExpired(run.latest)) continue;
    const auto self = self_reports_.find(observer);
    const bool confirmed =
        (run.status == CheckStatus::kDown && run.checks >= WitnessPolicy::kChecksToConfirm) ||
        (run.status != CheckStatus::kUp && run.latest - run.not_up_since > policy_.grace);
    MergedResult merged = {&witness->second,
                           run.status,
                           run.checks,
                           confirmed,
                           self != self_reports_.end() && self->second.status == CheckStatus::kDown,
                           run.detail};
    // Only a few of a PoP's nodes check a subject, and an isolated one does not speak for the rest.
    if (merged.isolated && !merged.up() && HasNodeWithPeers(observer.witness)) continue;
    if (merged_results.empty() || merged_results.back().witness != merged.witness) {
      merged_results.push_back(std::move(merged));
    } else if (severity(merged) < severity(merged_results.back())) {
      merged_results.back() = std::move(merged);
    }
  }
  return merged_results;
}

std::vector<MergedResult> CheckResults::MergedOn(const std::string& subject,
                                                 const WitnessSet& witness_set) const {
  const auto found = subjects_.find(subject);
  return found == subjects_.end() ? std::vector<MergedResult>()
                                  : Merge(found->second.runs, witness_set);
}

std::vector<Observer> CheckResults::Present() const {
  std::vector<Observer> present;
  present.reserve(self_reports_.size());
  for (const auto& [observer, run] : self_reports_) present.push_back(observer);
  return present;
}

}  // namespace uptier
