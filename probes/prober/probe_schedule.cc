#include "probes/prober/probe_schedule.h"

#include <algorithm>
#include <map>

namespace uptier {
namespace {

constexpr int kConnectsPerRound = 3;
constexpr int kRoundsUnattended = 4;

}  // namespace

void ProbeSchedule::Assign(std::vector<ProbeTask> tasks, absl::Duration round, absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  std::map<ProbeTask, absl::Time> turns;
  for (auto& [due, task] : std::exchange(queue_, {})) turns.emplace(std::move(task), due);
  for (ProbeTask& task : tasks) {
    const auto known = turns.find(task);
    queue_.emplace(known == turns.end() ? now : std::min(known->second, now + round),
                   std::move(task));
  }
  round_ = round;
  expires_ = now + kRoundsUnattended * round;
}

std::optional<ProbeTask> ProbeSchedule::Take(absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  if (now > expires_) queue_.clear();
  if (queue_.empty() || now < std::max(queue_.begin()->first, not_before_)) return std::nullopt;
  not_before_ = now + gap_;

  auto turn = queue_.extract(queue_.begin());
  turn.key() = now + round_ / (turn.mapped().request ? 1 : kConnectsPerRound);
  return queue_.insert(std::move(turn))->second;
}

absl::Time ProbeSchedule::NextTurn() const {
  const absl::MutexLock lock(&mutex_);
  return queue_.empty() ? absl::InfiniteFuture() : std::max(queue_.begin()->first, not_before_);
}

}  // namespace uptier
