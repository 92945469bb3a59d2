#include "base/os/fair_mutex.h"

#include <algorithm>

namespace uptier {

void FairMutex::Lock(const Turn& turn) ABSL_NO_THREAD_SAFETY_ANALYSIS {
  const absl::MutexLock guard(&mutex_);
  uint64_t round = 0;
  if (turn.priority == Turn::kShared) {
    uint64_t& last = last_rounds_[turn.party];
    round = last = std::max(last, round_) + 1;
  }
  const Ticket ticket = {turn.priority, round, arrivals_++};
  waiting_.insert(ticket);
  const auto is_next = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return !held_ && *waiting_.begin() == ticket;
  };
  mutex_.Await(absl::Condition(&is_next));
  waiting_.erase(ticket);
  held_ = true;
  if (turn.priority != Turn::kShared) return;
  round_ = round;
  if (last_rounds_[turn.party] == round) last_rounds_.erase(turn.party);
}

void FairMutex::Unlock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  const absl::MutexLock guard(&mutex_);
  held_ = false;
}

size_t FairMutex::waiting() const {
  const absl::MutexLock guard(&mutex_);
  return waiting_.size();
}

}  // namespace uptier
