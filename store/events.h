// The events table. An event is an action that check results or a shadow round called for, such as
// taking a PoP out of the plan. It is recorded whether or not the action was carried out.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/history.h"
#include "store/sql/database.h"

namespace uptier {

struct Event {
  int64_t id = 0;  // Set by AddEvent.
  absl::Time time;
  std::string kind;  // Such as "pop.down".
  std::string subject;
  bool enforced = false;  // Whether the action was carried out.
  std::string action;
  std::string evidence;
};

// Stores `event` and sets its id. Deletes the oldest events once there are too many.
absl::Status AddEvent(Database& db, Event& event);

// Records that a stored event's action has now been carried out.
absl::Status MarkEnforced(Database& db, int64_t id, string_view action);

// Returns events, newest first. Enforced ones are left out unless `enforced_too` is set. Only the
// filter's `before` and `limit` are used.
absl::StatusOr<std::vector<Event>> ListEvents(Database& db, const HistoryFilter& filter,
                                              bool enforced_too);

struct EventTotal {
  std::string kind;
  int64_t detected;
  int64_t enforced;
};

// Returns the number of stored events of each kind, sorted by kind.
absl::StatusOr<std::vector<EventTotal>> CountEvents(Database& db);

}  // namespace uptier
