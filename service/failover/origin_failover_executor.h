// Carries out the switches to and from standbys that the health evaluator calls for.
//
// A switch is pending from the evaluation that first calls for it. If the origin has a webhook URL,
// the switch is announced there, and made only once the webhook has acknowledged. If evaluations
// stop calling for an announced switch, the webhook is told that it is cancelled.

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

// The queue of pending switches. Thread-safe. Webhooks are called by RunOne, outside any
// evaluation, so that a slow one delays no other failover.
class OriginFailoverExecutor {
 public:
  OriginFailoverExecutor(Store& store, Publisher& publisher, EventLog& events, const Clock& clock)
      : store_(store), publisher_(publisher), events_(events), clock_(clock) {}

  // Sets the pending switches to `transitions`, which are all that one evaluation of `plan` called
  // for. A new one is recorded as an event, and one that is no longer called for is withdrawn.
  void SetRequired(std::span<const HealthTransition> transitions, const Plan& plan,
                   const Setup& setup);

  // Tries one switch or withdrawal that is due, and blocks on its webhook. Returns false if none is
  // due. Several threads may call it at once.
  bool RunOne(const Setup& setup, const absl::Notification& stop);

  // Returns a sentence, with the cause, for each switch that is called for and has not been made,
  // and for each standby that is down.
  std::vector<std::string> Alerts() const;

 private:
  struct PendingSwitch {
    HealthTransition::Kind kind;
    OriginId origin;

    // The origin's count when the switch was called for. The switch is void if the count changes.
    uint32_t switch_count;

    Event event;
    std::string blocked_by;  // Why the switch is not being made.
    bool allowed = false;    // WhyNotAllowed found no reason against it.
    bool wanted = true;      // False once the switch is withdrawn.

    // True once the webhook may have been called. The customer may have acted on the call, and must
    // be told if the switch is withdrawn.
    bool announced = false;

    bool busy = false;  // A thread is running it in RunOne.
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
