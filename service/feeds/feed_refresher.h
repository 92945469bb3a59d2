// Downloads the vendors' range feeds for the service.

#pragma once

#include <map>
#include <random>
#include <string>

#include "ipranges/fetch/folder.h"
#include "service/planning/planner.h"
#include "service/replication/replica.h"

namespace uptier {

// Refreshes feeds, passes new copies to the planner, and remembers each feed's last error.
//
// Thread-safe. Different feeds can refresh at the same time.
class FeedRefresher {
 public:
  FeedRefresher(const Path& folder, Planner& planner, Replica& replica, Metrics& metrics,
                Clock& clock, uint64_t seed)
      : folder_(folder),
        planner_(planner),
        replica_(replica),
        metrics_(metrics),
        clock_(clock),
        random_(seed) {}

  // Fetches one feed, and returns whether its copy changed. If it did, the planner has adopted the
  // new copy.
  absl::StatusOr<bool> Refresh(const FeedSource& source, const Config& config, bool force,
                               const absl::Notification& stop);

  // Returns a random duration within a tenth of `interval`, so that many services do not ask a
  // vendor at once.
  absl::Duration Jittered(absl::Duration interval);

  FeedState StateOf(const FeedSource& source) const;

 private:
  struct Slot {
    absl::Mutex refreshing;  // Held throughout a refresh.

    // The last refresh's error. The feed's state file has it too, but cannot be written on a full
    // disk.
    std::optional<std::string> last_error;
  };

  const FeedFolder folder_;
  Planner& planner_;
  Replica& replica_;
  Metrics& metrics_;
  Clock& clock_;
  mutable absl::Mutex mutex_;
  std::mt19937_64 random_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Slot> slots_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
