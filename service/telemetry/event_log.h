// Records events, which store/events.h defines.

#pragma once

#include <span>

#include "base/os/clock.h"
#include "service/telemetry/metrics.h"
#include "store/events.h"
#include "store/store.h"

namespace uptier {

// Stores each event, counts it in the metrics and logs it. Thread-safe. A failure to store is only
// logged, since it is no reason to hold up a failover.
class EventLog {
 public:
  EventLog(Store& store, Metrics& metrics, const Clock& clock)
      : store_(store), metrics_(metrics), clock_(clock) {}

  // Records `events`, and sets each one's id and time.
  void Record(std::span<Event> events);

  // Marks an event that was recorded earlier as now carried out.
  void Enforced(const Event& event);

 private:
  Store& store_;
  Metrics& metrics_;
  const Clock& clock_;
};

}  // namespace uptier
