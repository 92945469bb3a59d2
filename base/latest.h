// Holds the newest of a series of immutable values.

#pragma once

#include <memory>

#include "absl/synchronization/mutex.h"

namespace uptier {

// A thread-safe shared pointer. A reader may keep the value that it got for as long as it likes.
template <typename T>
class Latest {
 public:
  std::shared_ptr<T> Get() const {
    const absl::ReaderMutexLock lock(&mutex_);
    return value_;
  }

  // Replaces the value. Returns the previous one, which is therefore never destroyed under the
  // lock.
  std::shared_ptr<T> Set(std::shared_ptr<T> value) {
    const absl::MutexLock lock(&mutex_);
    return std::exchange(value_, std::move(value));
  }

 private:
  mutable absl::Mutex mutex_;
  std::shared_ptr<T> value_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
