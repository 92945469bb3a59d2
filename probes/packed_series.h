// A series as it is held between rounds.

#pragma once

#include <cstdint>

#include "base/shared_array.h"
#include "probes/sample_series.h"

namespace uptier {

// Holds a series with no loss, at under 7 bytes for each round trip if they are sorted by PoP and
// time. Not thread-safe.
class PackedSeries {
 public:
  // Replaces the content with `series`.
  void Pack(const SampleSeries& series);

  // Replaces `series` with the content, in the order in which it was packed.
  void Unpack(SampleSeries& series) const;

  // Returns whether there is any round trip or timing. Zones alone do not count.
  bool has_samples() const;

  // Returns the time of the oldest entry of any kind, or kUntimed if there is none.
  uint32_t oldest() const { return oldest_; }
  // Returns the time of the newest round trip, or 0 if there is none.
  uint32_t newest() const { return newest_; }

 private:
  // Each round trip is a varint, maybe another, and its four bytes. The first varint is the step in
  // time from the entry before, and a last bit that is set if the second, a step in PoP, follows.
  SharedArray<uint8_t> round_trips_;
  // The zones and timings, which most series lack, as one series with no round trips.
  SharedArray<SampleSeries> rest_;
  uint32_t oldest_ = SampleSeries::kUntimed;
  uint32_t newest_ = 0;
};

}  // namespace uptier
