#include "store/events.h"

namespace uptier {
namespace {

constexpr int64_t kEventsKept = 200'000;

}  // namespace

absl::Status AddEvent(Database& db, Event& event) {
  ASSIGN_OR_RETURN(event.id, db.QueryInt("INSERT INTO events VALUES ((SELECT coalesce(max(id), 0) "
                                         "+ 1 FROM events), ?, ?, ?, ?, ?, ?) RETURNING id",
                                         {event.time, event.kind, event.subject, event.enforced,
                                          event.action, event.evidence}));
  return db.Run("DELETE FROM events WHERE id <= ?", {event.id - kEventsKept});
}

absl::Status MarkEnforced(Database& db, int64_t id, string_view action) {
  return db.Run("UPDATE events SET enforced = 1, action = ? WHERE id = ?", {action, id});
}

absl::StatusOr<std::vector<Event>> ListEvents(Database& db, const HistoryFilter& filter,
                                              bool enforced_too) {
  std::vector<Event> events;
  RETURN_IF_ERROR(
      db.Query("SELECT id, time, kind, subject, enforced, action, evidence FROM events WHERE id < "
               "? AND enforced <= ? ORDER BY id DESC LIMIT ?",
               {filter.before, enforced_too, filter.limit}, [&](const Row& row) {
                 events.push_back({row.Int(0), row.Time(1), row.Text(2), row.Text(3),
                                   row.Int(4) != 0, row.Text(5), row.Text(6)});
               }));
  return events;
}

absl::StatusOr<std::vector<EventTotal>> CountEvents(Database& db) {
  std::vector<EventTotal> totals;
  RETURN_IF_ERROR(
      db.Query("SELECT kind, count(*), CAST(sum(enforced) AS BIGINT) FROM events GROUP BY kind "
               "ORDER BY kind",
               {}, [&](const Row& row) {
                 totals.push_back({row.Text(0), row.Int(1), row.Int(2)});
               }));
  return totals;
}

}  // namespace uptier
