// Where events are stored, counted and logged.

#pragma once

#include <span>

#include "base/os/clock.h"
#include "service/telemetry/metrics.h"
#include "store/events.h"
#include "store/store.h"

namespace uptier {

// Thread-safe. A failure to store is logged, since it is no reason to hold up a failover.
class EventLog {
 public:
  EventLog(Store& store, Metrics& metrics, const Clock& clock)
      : store_(store), metrics_(metrics), clock_(clock) {}

  // Sets each one's id and time.
  void Record(std::span<Event> events);

  // For one that was recorded before it could be carried out.
  void Enforced(const Event& event);

 private:
  Store& store_;
  Metrics& metrics_;
  const Clock& clock_;
};

}  // namespace uptier
