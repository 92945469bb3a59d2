// What the witnesses and the rounds called for, whether or not it was done.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/history.h"
#include "store/sql/database.h"

namespace uptier {

struct Event {
  int64_t id = 0;  // Given by the store.
  absl::Time time;
  std::string kind;
  std::string subject;
  bool enforced = false;
  std::string action;
  std::string evidence;
};

// Sets its id, and lets the oldest go once there are too many.
absl::Status AddEvent(Database& db, Event& event);
absl::Status MarkEnforced(Database& db, int64_t id, string_view action);

// Newest first. The filter's zone and ip are not used.
absl::StatusOr<std::vector<Event>> ListEvents(Database& db, const HistoryFilter& filter,
                                              bool enforced_too);

struct EventTotal {
  std::string kind;
  int64_t detected;
  int64_t enforced;
};

absl::StatusOr<std::vector<EventTotal>> CountEvents(Database& db);

}  // namespace uptier
