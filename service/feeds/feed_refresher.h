// Refreshes feeds for the service, and knows how each last went.

#pragma once

#include <map>
#include <random>
#include <string>

#include "ipranges/fetch/folder.h"
#include "service/planning/planner.h"
#include "service/replication/replica.h"

namespace uptier {

// Thread-safe. Different feeds refresh side by side.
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

  // Gives whether the copy changed. If it did, the plan has followed.
  absl::StatusOr<bool> Refresh(const FeedSource& source, const Config& config, bool force,
                               const absl::Notification& stop);

  // Within a tenth of `interval`, so that many services do not ask a vendor at once.
  absl::Duration Jittered(absl::Duration interval);

  FeedState StateOf(const FeedSource& source) const;

 private:
  struct Slot {
    absl::Mutex refreshing;
    std::optional<std::string> last_error;  // Kept here too, since a full disk cannot hold it.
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
