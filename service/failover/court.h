// Hands out the witnesses' duties, takes their testimony, and acts on the rulings.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "engine/health/docket.h"
#include "engine/health/judge.h"
#include "service/failover/switchboard.h"
#include "service/planning/planner.h"

namespace uptier {

// Thread-safe. Testimony is not stored: after a restart, the plan keeps the rulings until there is
// new evidence.
class Court {
 public:
  // What was known at the last review.
  struct Sitting {
    uint64_t version = 0;
    Roll roll;
    Docket docket;
    Health health;                      // With the rulings of shadow mode.
    std::map<std::string, bool> blind;  // For each witness that has been heard.
  };

  using Answers = std::map<std::string, Finding>;  // By witness.

  Court(Planner& planner, Publisher& publisher, Switchboard& switchboard, EventLog& events,
        Clock& clock, const Latest<const Setup>& setup)
      : planner_(planner),
        publisher_(publisher),
        switchboard_(switchboard),
        events_(events),
        clock_(clock),
        setup_(setup) {}

  // Call it several times in each interval, from one thread.
  absl::Status Review();

  // In its place, on a replica that does not lead: keeps the duties current, and rules nothing.
  void Listen();

  std::shared_ptr<const Sitting> sitting();

  std::vector<Case> DutyOf(const Observer& observer, std::optional<Case::Part> only);

  // As Testimony::Note. Findings on what was never asked are dropped.
  void Testify(const Observer& observer, std::vector<Finding> findings, std::optional<bool> unfit,
               absl::Time asked);

  bool LooksDown(const std::string& subject);

  // Has every witness check once. Await returns when all that are running have, or after two
  // intervals.
  void Open(Case inquiry);
  Answers Await(const std::string& subject, const absl::Notification& stop);

 private:
  struct Inquiry {
    Case asked;
    absl::Time deadline;
    Answers answers;
  };

  // Brings the sitting up to date with `plan` and with who is present.
  void Convene(const Plan& plan) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Status ActOnPops(std::vector<Ruling> rulings, const Plan& plan,
                         const FailoverConfig& config);
  absl::Status AdmitServers(std::span<const Ruling> rulings, const Plan& plan);

  Planner& planner_;
  Publisher& publisher_;
  Switchboard& switchboard_;
  EventLog& events_;
  Clock& clock_;
  const Latest<const Setup>& setup_;

  absl::Mutex mutex_;
  Testimony testimony_ ABSL_GUARDED_BY(mutex_);
  Judge judge_ ABSL_GUARDED_BY(mutex_);
  Health shadow_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Sitting> sitting_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Inquiry> inquiries_ ABSL_GUARDED_BY(mutex_);  // By subject.
};

}  // namespace uptier
