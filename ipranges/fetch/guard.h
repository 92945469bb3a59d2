// Decides whether a new copy of a feed may replace the last good one.

#pragma once

#include "ipranges/feeds/feed.h"

namespace uptier {

// The greatest shares of its prefixes and of its IPv4 addresses that a new copy may lose. No valid
// version in the vendors' history lost more than 19% and 8% at one step.
inline constexpr double kMaxPrefixLoss = 0.25;
inline constexpr double kMaxCoverageLoss = 0.10;

// Returns an error if `candidate` has lost more than kMaxPrefixLoss or kMaxCoverageLoss, or all its
// regions.
absl::Status CheckLoss(const Feed& current, const Feed& candidate);

// Returns whether `candidate` has a lower version than `current`. Equal versions are not older: one
// Azure number has had two contents.
bool IsOlder(const Feed& current, const Feed& candidate);

}  // namespace uptier
