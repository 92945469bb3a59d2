// Judges whether a new copy of a feed may replace the last good one.

#pragma once

#include "ipranges/feeds/feed.h"

namespace uptier {

// No valid version in the vendors' history lost more than 19% of its prefixes, or 8% of its IPv4
// addresses, at one step.
inline constexpr double kMaxPrefixLoss = 0.25;
inline constexpr double kMaxCoverageLoss = 0.10;

// An error if `candidate` has lost more than those.
absl::Status CheckLoss(const Feed& current, const Feed& candidate);

// Equal versions are not older: one Azure number has had two contents.
bool IsOlder(const Feed& current, const Feed& candidate);

}  // namespace uptier
