// Finds "now" for a recording of probes.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/container/btree_map.h"
#include "absl/time/time.h"
#include "model/inventory.h"

namespace uptier {

// Collects the times of a recording's samples. Now is the time of the newest sample, unless that
// sample is a *stray*: one wrong clock must not make everything else look expired. Samples are
// strays if a long silence comes before them, and they are either a small part of a usual round, or
// from a single PoP where the rest are from several.
class RecordingClock {
 public:
  struct Reading {
    absl::Time now = absl::UnixEpoch();
    size_t strays = 0;  // Samples later than now.
    size_t first_stray_line = 0;
    size_t expired = 0;  // Samples older than `max_age`, to within a minute.
  };

  // Notes one sample's time, its PoP, and its line in the file.
  void Observe(absl::Time time, PopId pop, size_t line);

  // Returns now, and how many samples lie outside the window that ends then. With no samples, now
  // is the Unix epoch.
  Reading Read(absl::Duration round, absl::Duration max_age) const;

 private:
  // Some samples, summed up.
  struct Burst {
    absl::Time newest = absl::InfinitePast();
    size_t samples = 0;
    size_t first_line = SIZE_MAX;
    std::optional<PopId> pop;  // kNoPop once there are several.

    void Merge(const Burst& other);
  };

  absl::btree_map<int64_t, Burst> minutes_;
};

}  // namespace uptier
