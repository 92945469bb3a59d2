// Decides when an agent sends which probe.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "probes/prober/prober.h"

namespace uptier {

// One probe that is sent again and again.
struct ProbeTask {
  IpAddress address;
  std::vector<uint16_t> ports;
  std::string pop;  // Set if the address is a node of that PoP.
  std::string zone;
  std::optional<TimedRequest> request;  // If set, sent in place of a plain connect.
  bool reports_loss = true;             // False if a failed probe is not to count as loss.

  auto operator<=>(const ProbeTask&) const = default;
};

// A rate-limited queue of probe tasks. Each connect is due three times a round, and each request
// once. Where the rate does not allow that, all are delayed alike. Thread-safe.
class ProbeSchedule {
 public:
  explicit ProbeSchedule(int64_t per_second) : gap_(absl::Seconds(1) / per_second) {}

  // Replaces the tasks. A task that was already there keeps its turn, and a new one is due at once.
  // Unless this is called again, probing ends after a few rounds, since the origins may be gone.
  void Assign(std::vector<ProbeTask> tasks, absl::Duration round, absl::Time now);

  // Returns the next task and schedules its next turn. Returns nullopt if no task is due, or the
  // rate forbids one.
  std::optional<ProbeTask> Take(absl::Time now);

  // Returns the earliest time at which Take may next return a task.
  absl::Time NextTurn() const;

 private:
  const absl::Duration gap_;

  mutable absl::Mutex mutex_;
  std::multimap<absl::Time, ProbeTask> queue_ ABSL_GUARDED_BY(mutex_);
  absl::Duration round_ ABSL_GUARDED_BY(mutex_);
  absl::Time expires_ ABSL_GUARDED_BY(mutex_);
  absl::Time not_before_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
