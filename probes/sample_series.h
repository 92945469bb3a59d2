// A *series* is the samples of one target, in no particular order.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "probes/aggregate.h"

namespace uptier {

struct SampleSeries {
  // The time of a sample that has none, and so is always current.
  static constexpr uint32_t kUntimed = UINT32_MAX;

  struct Entry {
    uint32_t unix_seconds;
    float rtt_ms;
    PopId pop;
  };

  struct ZoneEntry {
    ZoneUse use;
    uint32_t unix_seconds;  // When a sample last named the zone.
  };

  std::vector<Entry> entries;
  std::vector<ZoneEntry> zones;  // Sorted by zone.

  // First-byte timings, sorted by zone, which may be empty. Here an entry's `rtt_ms` is a time to
  // the first byte.
  std::vector<std::pair<Zone, std::vector<Entry>>> timings;

  // Returns the number of entries of all kinds, to which memory use is proportional.
  size_t size() const;

  void AddZone(const ZoneEntry& entry);
  void AddTimings(const Zone& zone, std::span<const Entry> timed);
  void Add(const SampleSeries& other);

  // Removes the entries of all kinds whose time `unwanted` accepts.
  void EraseByTime(absl::FunctionRef<bool(uint32_t unix_seconds)> unwanted);
};

}  // namespace uptier
