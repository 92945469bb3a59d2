// Rate limiting by token bucket.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "base/status.h"

namespace uptier {

// A token bucket for each key. Thread-safe, and bounded in memory.
class RateLimiter {
 public:
  // A key that has been idle may make this much time's worth of requests at once.
  static constexpr absl::Duration kBurst = absl::Seconds(5);

  // Returns whether `key` may make a request now, and counts the request if so.
  bool Allow(string_view key, int64_t per_second, absl::Time now);

 private:
  static constexpr size_t kMaxKeys = 100'000;

  absl::Mutex mutex_;
  // When each bucket will be full again. A key that is absent has a full one.
  absl::flat_hash_map<std::string, absl::Time> full_at_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
