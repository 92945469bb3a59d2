// A lock that is granted by priority, and in turns among those who share the lowest priority.
//
//   const FairLock lock(mutex, {Turn::kShared, "shop"});

#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "absl/synchronization/mutex.h"

namespace uptier {

// A caller's place in the queue for a FairMutex.
struct Turn {
  enum Priority : uint8_t { kUrgent, kAhead, kShared };

  Priority priority = kUrgent;
  // With kShared, whose caller this is. Each party gets the lock once before any gets it again,
  // however many of its callers wait. The other priorities are served in order of arrival.
  std::string party;
};

// An ordinary mutex lets a thread that unlocks and locks again in a loop keep everyone else out for
// the whole loop, and serves a party in proportion to its threads.
class ABSL_LOCKABLE FairMutex {
 public:
  void Lock(const Turn& turn) ABSL_EXCLUSIVE_LOCK_FUNCTION();
  void Unlock() ABSL_UNLOCK_FUNCTION();

  // Returns how many callers wait for the lock.
  size_t waiting() const;

 private:
  // A priority, a round among the parties, and a number in order of arrival. The least goes next.
  using Ticket = std::tuple<Turn::Priority, uint64_t, uint64_t>;

  mutable absl::Mutex mutex_;
  bool held_ ABSL_GUARDED_BY(mutex_) = false;
  std::set<Ticket> waiting_ ABSL_GUARDED_BY(mutex_);
  uint64_t arrivals_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t round_ ABSL_GUARDED_BY(mutex_) = 0;  // That of the last party to get the lock.
  // For each party that waits, the round of its last caller.
  std::map<std::string, uint64_t> last_rounds_ ABSL_GUARDED_BY(mutex_);
};

// Holds a FairMutex for a scope.
class ABSL_SCOPED_LOCKABLE FairLock {
 public:
  explicit FairLock(FairMutex& mutex, const Turn& turn = {}) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex)
      : mutex_(mutex) {
    mutex.Lock(turn);
  }
  FairLock(const FairLock&) = delete;
  FairLock& operator=(const FairLock&) = delete;
  ~FairLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  FairMutex& mutex_;
};

}  // namespace uptier
