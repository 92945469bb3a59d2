// When to send which probe.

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

struct ProbeTask {
  IpAddress address;
  std::vector<uint16_t> ports;
  std::string pop;  // Set if the address is a node of that PoP.
  std::string zone;
  std::optional<TimedRequest> request;  // In place of a plain connect.
  bool reports_loss = true;

  auto operator<=>(const ProbeTask&) const = default;
};

// Each connect comes up three times a round, and each request once. Where the rate does not allow
// that, all are delayed alike. Thread-safe.
class ProbeSchedule {
 public:
  explicit ProbeSchedule(int64_t per_second) : gap_(absl::Seconds(1) / per_second) {}

  // A task that it already had keeps its turn, and a new one is due at once. Unless this is called
  // again, probing ends after a few rounds, since the origins may be gone.
  void Assign(std::vector<ProbeTask> tasks, absl::Duration round, absl::Time now);

  // Nothing if no task is due, or the rate forbids one.
  std::optional<ProbeTask> Take(absl::Time now);

  // When Take may next give a task.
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
