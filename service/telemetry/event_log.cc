#include "service/telemetry/event_log.h"

#include "base/os/log.h"

namespace uptier {
namespace {

// Limits the log lines of one Record call, since a shadow round can produce thousands of events.
constexpr size_t kMostEventsLogged = 20;

void LogEvent(const Event& event) {
  Log(event.kind == "alarm.raised" ? Level::kError : Level::kWarning,
      event.enforced ? "event.enforced" : "event.detected",
      {{"kind", event.kind},
       {"subject", event.subject},
       {"action", event.action},
       {"evidence", event.evidence}});
}

void LogIfLost(const absl::Status& stored) {
  if (!stored.ok()) Log(Level::kWarning, "events.not_stored", {{"error", stored.message()}});
}

}  // namespace

void EventLog::Record(std::span<Event> events) {
  if (events.empty()) return;
  LogIfLost(store_.Write([&](Database& db) {
    for (Event& event : events) {
      event.time = clock_.Now();
      RETURN_IF_ERROR(AddEvent(db, event));
    }
    return absl::OkStatus();
  }));
  for (size_t i = 0; i < events.size(); ++i) {
    metrics_.CountDetected(events[i].kind);
    if (events[i].enforced) metrics_.CountEnforced(events[i].kind);
    if (i < kMostEventsLogged) LogEvent(events[i]);
  }
}

void EventLog::Enforced(const Event& event) {
  LogIfLost(store_.Write([&](Database& db) { return MarkEnforced(db, event.id, event.action); }));
  metrics_.CountEnforced(event.kind);
  LogEvent(event);
}

}  // namespace uptier
