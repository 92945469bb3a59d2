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
  for (const CheckResult& result : results)
    Extend(subjects_[result.subject][observer], result, asked);
  if (isolated)
    Extend(self_reports_[observer], {"", *isolated ? CheckStatus::kDown : CheckStatus::kUp}, asked);
}

void CheckResults::Expire(absl::Time now) {
  const auto stale = [&](const auto& entry) {
    return entry.second.latest > now || now - entry.second.latest > policy_.lifetime();
  };
  std::erase_if(self_reports_, stale);
  for (auto& [subject, runs] : subjects_) std::erase_if(runs, stale);
  absl::erase_if(subjects_, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<MergedResult> CheckResults::Merge(const Runs& runs,
                                              const WitnessSet& witness_set) const {
  const auto severity = [](const MergedResult& result) {
    return std::tuple(result.confirmed, result.status, result.isolated, result.checks);
  };
  std::vector<MergedResult> merged_results;
  for (const auto& [observer, run] : runs) {
    const auto witness = witness_set.find(observer.witness);
    if (witness == witness_set.end()) continue;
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
  return found == subjects_.end() ? std::vector<MergedResult>() : Merge(found->second, witness_set);
}

std::vector<Observer> CheckResults::Present() const {
  std::vector<Observer> present;
  present.reserve(self_reports_.size());
  for (const auto& [observer, run] : self_reports_) present.push_back(observer);
  return present;
}

}  // namespace uptier
