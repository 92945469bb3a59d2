// Carries out the switches to and from standbys that the witnesses call for.

#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "engine/health/evaluator.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"
#include "service/telemetry/event_log.h"

namespace uptier {

// Thread-safe. Webhooks are called apart from the review, so a slow one delays no other failover.
class OriginFailoverExecutor {
 public:
  OriginFailoverExecutor(Store& store, Publisher& publisher, EventLog& events, const Clock& clock)
      : store_(store), publisher_(publisher), events_(events), clock_(clock) {}

  // All that one review of `plan` called for. What is new is recorded, and what is missing
  // withdrawn.
  void SetRequired(std::span<const HealthTransition> transitions, const Plan& plan,
                   const Setup& setup);

  // Does one piece of work, if there is any.
  bool RunOne(const Setup& setup, const absl::Notification& stop);

  // The switches that are called for and not made, with the cause.
  std::vector<std::string> Alerts() const;

 private:
  struct PendingSwitch {
    HealthTransition::Kind kind;
    OriginId origin;
    uint32_t switch_count;  // The order is void once the origin has another count.
    Event event;
    std::string blocked_by;  // Why it is not carried out.
    bool allowed = false;
    bool wanted = true;
    bool announced =
        false;  // The customer may have acted on it, and must be told if it is withdrawn.
    bool busy = false;
    absl::Time due = absl::InfinitePast();
  };

  absl::Status Announce(const PendingSwitch& pending, const NamedOrigin& origin, const Setup& setup,
                        const absl::Notification& stop) const;
  absl::Status Execute(PendingSwitch pending, const Setup& setup, const absl::Notification& stop);

  Store& store_;
  Publisher& publisher_;
  EventLog& events_;
  const Clock& clock_;
  mutable absl::Mutex mutex_;
  std::list<PendingSwitch> pending_switches_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
