// Decides when a change may reload the cache.

#pragma once

#include <map>
#include <string>

#include "absl/time/time.h"
#include "edge/render/view.h"

namespace uptier::edge {

// How one view differs from another.
struct Change {
  bool fleet = false;       // The peers, or the operator's orders.
  bool upper_tier = false;  // This PoP is an upper tier for a site that changed.

  // The zones whose sites changed, each with whether it is more than a route: a purge, an address
  // or a setting. A late route is only slower, while those are wrong until they arrive.
  std::map<std::string, bool> zones;

  static Change Between(const View& before, const View& after);

  bool empty() const { return !fleet && zones.empty(); }
};

// Reloads keep a least interval. A zone that causes one after another must wait twice as long each
// time, until it has been quiet. It holds up nobody else, and its changes ride along with theirs.
// Not thread-safe.
class ReloadPacer {
 public:
  static constexpr int kMostIntervalsForRoute = 64;
  static constexpr int kMostIntervalsForContent = 8;

  // Each node has a fixed delay within `stagger`, so that a PoP's nodes do not reload together.
  ReloadPacer(absl::Duration least_interval, absl::Duration stagger, string_view node);

  // `since` is when the cache first fell behind.
  absl::Time Due(const Change& change, absl::Time since) const;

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
