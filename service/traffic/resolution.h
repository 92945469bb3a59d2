// The lengths of the buckets that traffic is rolled up into, and how much of each is kept.

#pragma once

#include <array>

#include "absl/time/time.h"
#include "store/traffic.h"

namespace uptier {

struct TrafficResolution {
  absl::Duration step;
  absl::Duration kept;
  // How many zones have a roll-up in one bucket, and also how many hostnames.
  size_t most_scopes;

  TrafficBucket BucketAt(absl::Time time) const {
    return {step, absl::UnixEpoch() + absl::Floor(time - absl::UnixEpoch(), step)};
  }
  TrafficBucket OldestBucket(absl::Time now) const { return BucketAt(now - kept); }
};

// The finest is first.
inline constexpr std::array<TrafficResolution, 3> kTrafficResolutions = {{
    {absl::Minutes(1), absl::Hours(3), 500},
    {absl::Hours(1), absl::Hours(3 * 24), 2000},
    {absl::Hours(24), absl::Hours(30 * 24), 5000},
}};

// Returns the finest resolution that still has `time`, or else the coarsest.
inline const TrafficResolution& FinestResolutionWith(absl::Time time, absl::Time now) {
  for (const TrafficResolution& resolution : kTrafficResolutions) {
    if (time >= resolution.OldestBucket(now).start) return resolution;
  }
  return kTrafficResolutions.back();
}

}  // namespace uptier
