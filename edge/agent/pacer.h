// Decides when a change may reload the cache.

#pragma once

#include <map>
#include <string>

#include "absl/time/time.h"
#include "edge/render/view.h"

namespace uptier::edge {

// How one view differs from another.
struct Change {
  // The peers changed, or the overrides fingerprint did.
  bool fleet = false;
  // This PoP is an upper tier for a site that changed.
  bool upper_tier = false;

  // The zones whose sites changed, each with whether more than a route changed: a purge, an address
  // or a setting. A late route only makes misses slower, while those other changes leave answers
  // wrong until they arrive.
  std::map<std::string, bool> zones;

  static Change Between(const View& before, const View& after);

  bool empty() const { return !fleet && zones.empty(); }
};

// A rate limit on one node's reloads, which keeps a least interval between them. A zone that causes
// one reload after another must wait twice as long each time, until it has been quiet. Its wait
// delays no other zone, and any other reload includes its changes. Not thread-safe.
class ReloadPacer {
 public:
  // A zone's longest wait, in least intervals, if only its routes changed and if more did.
  static constexpr int kMostIntervalsForRoute = 64;
  static constexpr int kMostIntervalsForContent = 8;

  // Each node has a fixed delay within `stagger`, so that a PoP's nodes do not reload together.
  ReloadPacer(absl::Duration least_interval, absl::Duration stagger, string_view node);

  // Returns when `change` may be installed. `since` is when the cache first fell behind.
  absl::Time Due(const Change& change, absl::Time since) const;

  // Records that the cache was reloaded with `change`.
  void Reloaded(const Change& change, absl::Time now);

 private:
  struct History {
    absl::Time last;
    int intervals = 1;
  };

  const absl::Duration least_interval_;
  const absl::Duration half_stagger_;
  const absl::Duration delay_;
  absl::Time last_reload_ = absl::InfinitePast();
  std::map<std::string, History> zones_;
};

}  // namespace uptier::edge
