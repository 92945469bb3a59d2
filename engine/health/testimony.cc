#include "engine/health/testimony.h"

#include <algorithm>
#include <tuple>

namespace uptier {

string_view Name(Sight sight) {
  return sight == Sight::kUp ? "up" : sight == Sight::kDown ? "down" : "maintenance";
}

std::optional<Sight> ParseSight(string_view name) {
  for (const Sight sight : {Sight::kUp, Sight::kMaintenance, Sight::kDown}) {
    if (name == Name(sight)) return sight;
  }
  return std::nullopt;
}

void Testimony::Extend(Run& run, const Finding& finding, absl::Time time) const {
  if (run.checks > 0 && time < run.latest) return;
  if (run.checks == 0 || run.sight == Sight::kUp) run.not_up_since = time;
  if (run.sight != finding.sight) run.checks = 0;
  // A witness that hurries gains nothing by it.
  if (run.checks == 0 || time - run.counted >= policy_.interval / 2) {
    run.checks = std::min(run.checks + 1, int{UINT16_MAX});
    run.counted = time;
  }
  run.sight = finding.sight;
  run.latest = time;
  run.detail = finding.detail;
}

void Testimony::Note(const Observer& observer, std::span<const Finding> findings,
                     std::optional<bool> unfit, absl::Time asked) {
  for (const Finding& finding : findings)
    Extend(subjects_[finding.subject][observer], finding, asked);
  if (unfit) Extend(self_reports_[observer], {"", *unfit ? Sight::kDown : Sight::kUp}, asked);
}

void Testimony::Expire(absl::Time now) {
  const auto stale = [&](const auto& entry) {
    return entry.second.latest > now || now - entry.second.latest > policy_.lifetime();
  };
  std::erase_if(self_reports_, stale);
  for (auto& [subject, runs] : subjects_) std::erase_if(runs, stale);
  absl::erase_if(subjects_, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<Opinion> Testimony::OpinionsIn(const Runs& runs, const Roll& roll) const {
  const auto gloom = [](const Opinion& o) {
    return std::tuple(o.confirmed, o.sight, o.blind, o.checks);
  };
  std::vector<Opinion> opinions;
  for (const auto& [observer, run] : runs) {
    const auto witness = roll.find(observer.witness);
    if (witness == roll.end()) continue;
    const auto self = self_reports_.find(observer);
    const bool confirmed =
        (run.sight == Sight::kDown && run.checks >= WitnessPolicy::kChecksToConvict) ||
        (run.sight != Sight::kUp && run.latest - run.not_up_since > policy_.grace);
    Opinion opinion = {&witness->second,
                       run.sight,
                       run.checks,
                       confirmed,
                       self != self_reports_.end() && self->second.sight == Sight::kDown,
                       run.detail};
    if (opinions.empty() || opinions.back().witness != opinion.witness) {
      opinions.push_back(std::move(opinion));
    } else if (gloom(opinion) < gloom(opinions.back())) {
      opinions.back() = std::move(opinion);
    }
  }
  return opinions;
}

std::vector<Opinion> Testimony::OpinionsOn(const std::string& subject, const Roll& roll) const {
  const auto found = subjects_.find(subject);
  return found == subjects_.end() ? std::vector<Opinion>() : OpinionsIn(found->second, roll);
}

std::vector<Observer> Testimony::Present() const {
  std::vector<Observer> present;
  present.reserve(self_reports_.size());
  for (const auto& [observer, run] : self_reports_) present.push_back(observer);
  return present;
}

}  // namespace uptier
