// Chooses the fetches whose timings can place an origin's backend. The service compares a URL only
// with itself, so every node picks the same sample of URLs, by their hashes.

#pragma once

#include <cstdint>

#include "edge/table/request.h"

namespace uptier::table {

// Why a miss skipped its upper tiers, if it was taken as a sample.
inline constexpr string_view kSampled = "sampled";

uint64_t UrlHash(const Request& request);

// Returns whether this miss is to go straight to the origin, to be timed.
bool TakesAsSample(const Request& request);

// Returns whether to report the time of a fetch that was not taken as a sample.
bool TakesTiming(const Request& request);

}  // namespace uptier::table
