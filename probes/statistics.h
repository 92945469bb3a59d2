// The statistics by which samples are summarized. Each is chosen so that a few wrong samples, or a
// few very slow ones, do not decide it.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace uptier {

// Returns the middle value, or the mean of the middle two. Sorts `values`, which must not be
// empty.
float Median(std::span<float> values);

// Like Median, but leaves `values` in no particular order.
float QuickMedian(std::span<float> values);

// Returns the least of `round_trips` that the others support. Reorders them; they must not be
// empty.
//
// A round trip can be falsely low, as when a prober takes another host's reply for its own. A true
// least is the length of a path, and so is seen again. A value is therefore *supported* if another
// is close above it, or if two are below it. Among many values, it takes a twentieth of them. If no
// value is supported the greatest is returned, so a lone one is believed.
float SupportedLeast(std::span<float> round_trips);

// Returns how surely the `groups` of values really differ from each other, in standard deviations
// above what chance gives. Returns 0 if too few groups have repeats to tell. It is an analysis of
// variance on ranks, so the shape of the noise does not matter.
float Repeatability(std::span<const std::vector<float>> groups);

}  // namespace uptier
