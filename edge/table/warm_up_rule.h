// When a warm-up (see warm_up.h) ends. The agent, the caches and the replay share these numbers.

#pragma once

#include <cstdint>

namespace uptier::table {

inline constexpr int64_t kLongestWarmUpSeconds = 3600;

// A warm-up also ends when its losses reach this. A miss loses 1, so it goes on while over one
// request in 21 gets a copy, and three that get no answer end it.
inline constexpr int kMostLosses = 100;
inline constexpr int kGainOfCopy = 20;
inline constexpr int kLossOfNoAnswer = 34;

}  // namespace uptier::table
