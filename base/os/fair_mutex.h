// A lock that is granted in the order in which it was asked for.

#pragma once

#include <cstdint>

#include "absl/synchronization/mutex.h"

namespace uptier {

// An ordinary mutex lets a thread that unlocks and locks again in a loop keep everyone else out for
// the whole loop. Use this one with std::scoped_lock.
class FairMutex {
 public:
  void lock() {
    const absl::MutexLock guard(&mutex_);
    const uint64_t ticket = next_ticket_++;
    const auto is_my_turn = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
      return now_serving_ == ticket;
    };
    mutex_.Await(absl::Condition(&is_my_turn));
  }

  void unlock() {
    const absl::MutexLock guard(&mutex_);
    ++now_serving_;
  }

 private:
  absl::Mutex mutex_;
  uint64_t next_ticket_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t now_serving_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace uptier
