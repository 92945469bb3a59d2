// Carries out the switches to and from standbys that the witnesses call for.

#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "engine/health/judge.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"
#include "service/telemetry/event_log.h"

namespace uptier {

// Thread-safe. Webhooks are called apart from the review, so a slow one delays no other failover.
class Switchboard {
 public:
  Switchboard(Store& store, Publisher& publisher, EventLog& events, const Clock& clock)
      : store_(store), publisher_(publisher), events_(events), clock_(clock) {}

  // All that one review of `plan` called for. What is new is recorded, and what is missing
  // withdrawn.
  void Demand(std::span<const Ruling> rulings, const Plan& plan, const Setup& setup);

  // Does one piece of work, if there is any.
  bool Work(const Setup& setup, const absl::Notification& stop);

  // The switches that are called for and not made, with the cause.
  std::vector<std::string> Alerts() const;

 private:
  struct Order {
    Ruling::Kind kind;
    OriginId origin;
    uint32_t switches;  // The order is void once the origin has another count.
    Event event;
    std::string obstacle;  // Why it is not carried out.
    bool allowed = false;
    bool wanted = true;
    bool announced =
        false;  // The customer may have acted on it, and must be told if it is withdrawn.
    bool busy = false;
    absl::Time due = absl::InfinitePast();
  };

  absl::Status Announce(const Order& order, const NamedOrigin& origin, const Setup& setup,
                        const absl::Notification& stop) const;
  absl::Status CarryOut(Order order, const Setup& setup, const absl::Notification& stop);

  Store& store_;
  Publisher& publisher_;
  EventLog& events_;
  const Clock& clock_;
  mutable absl::Mutex mutex_;
  std::list<Order> orders_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
