// The rolling window of samples from which an Aggregate is made.
//
//   SampleWindow window;
//   for (const Sample& sample : samples) window.Add(sample);
//   const Aggregate probes = window.Summarize(now);

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "probes/aggregate.h"
#include "probes/sample.h"

namespace uptier {

struct WindowOptions {
  // Samples fall into rounds of this length by their own time, so arrival order cannot matter.
  absl::Duration round = absl::Minutes(15);
  // A PoP and target's figures come from the newest this many rounds in which it has samples.
  int rounds = 4;
  absl::Duration max_age = absl::Hours(24);
  // Whether to drop an address once all its samples have expired. The plan for a recording lists
  // every address that it names, but a service that runs for months must forget.
  bool forget_silent_addresses = false;
};

// Holds the recent samples of every target. Not thread-safe.
class SampleWindow {
 public:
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

  // All that is held for one target.
  struct Series {
    std::vector<Entry> entries;
    std::vector<ZoneEntry> zones;  // Sorted by zone.

    // First-byte timings, sorted by zone, which may be empty. Here an entry's `rtt_ms` is a time to
    // the first byte.
    std::vector<std::pair<Zone, std::vector<Entry>>> timings;

    size_t size() const;
  };

  explicit SampleWindow(WindowOptions options = {}) : options_(options) {}

  const WindowOptions& options() const { return options_; }
  void set_options(const WindowOptions& options) { options_ = options; }

  // Returns the number of entries of all kinds, to which memory use is proportional.
  size_t size() const { return size_; }
  size_t addresses() const { return addresses_.size(); }

  void Add(const Sample& sample);
  void Add(const Target& target, const Series& series);

  // Adds the samples of `other`.
  void Merge(const SampleWindow& other);

  void ForEach(absl::FunctionRef<void(const Target&, const Series&)> visit) const;

  // Drops whole seconds, the oldest first, until at most `max_size` entries are left.
  void DropOldest(size_t max_size);

  // Drops the samples that no longer count at `now`, and any from a later time, and returns the
  // aggregate of the rest. The result depends on the set of samples alone, not on their order.
  Aggregate Summarize(absl::Time now) &;

  // Like the other overload, but frees each address's samples as it goes, so that all the samples
  // and the whole aggregate are never in memory at once.
  Aggregate Summarize(absl::Time now) &&;

  // Adds all the samples of `other`, taking over its memory.
  void Absorb(SampleWindow other);

 private:
  class Summarizer;

  Aggregate Summarize(absl::Time now, bool keep);
  static std::vector<Entry>& TimingsOf(const Zone& zone, Series& series);
  Series& SeriesOf(const Target& target);
  void NoteZone(const ZoneEntry& entry, Series& series);

  WindowOptions options_;
  absl::flat_hash_map<IpAddress, Series> addresses_;
  std::vector<Series> mesh_;  // By the PoP that was probed.
  size_t size_ = 0;
};

}  // namespace uptier
