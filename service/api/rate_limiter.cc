#include "service/api/rate_limiter.h"

#include <algorithm>

namespace uptier {

bool RateLimiter::Allow(string_view key, int64_t per_second, absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  // Clearing gives every key one extra burst, which does no harm.
  if (full_at_.size() >= kMaxKeys) full_at_.clear();
  absl::Time& full_at = full_at_[key];
  // The upper bound matters only if the clock has been set back.
  full_at = std::clamp(full_at, now, now + kBurst);
  const absl::Time after = full_at + absl::Seconds(1) / per_second;
  if (after > now + kBurst) return false;
  full_at = after;
  return true;
}

}  // namespace uptier
