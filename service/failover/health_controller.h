// Hands out the witnesses' duties, takes their testimony, and acts on the rulings.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "engine/health/check_assignments.h"
#include "engine/health/evaluator.h"
#include "service/failover/origin_failover_executor.h"
#include "service/planning/planner.h"

namespace uptier {

// Thread-safe. Testimony is not stored: after a restart, the plan keeps the rulings until there is
// new evidence.
class HealthController {
 public:
  // What was known at the last review.
  struct Snapshot {
    uint64_t version = 0;
    WitnessSet witness_set;
    CheckAssignments assignments;
    Health health;                         // With the rulings of shadow mode.
    std::map<std::string, bool> isolated;  // For each witness that has been heard.
  };

  using Answers = std::map<std::string, CheckResult>;  // By witness.

  HealthController(Planner& planner, Publisher& publisher, OriginFailoverExecutor& origin_failover,
                   EventLog& events, Clock& clock, const Latest<const Setup>& setup)
      : planner_(planner),
        publisher_(publisher),
        origin_failover_(origin_failover),
        events_(events),
        clock_(clock),
        setup_(setup) {}

  // Call it several times in each interval, from one thread.
  absl::Status Evaluate();

  // In its place, on a replica that does not lead: keeps the duties current, and rules nothing.
  void RefreshAssignments();

  std::shared_ptr<const Snapshot> snapshot();

  std::vector<CheckTarget> TargetsFor(const Observer& observer,
                                      std::optional<CheckTarget::Part> only);

  // As CheckResults::Note. Findings on what was never asked are dropped.
  void RecordResults(const Observer& observer, std::vector<CheckResult> results,
                     std::optional<bool> isolated, absl::Time asked);

  bool LooksDown(const std::string& subject);

  // Has every witness check once. Await returns when all that are running have, or after two
  // intervals.
  void StartAdHocCheck(CheckTarget ad_hoc);
  Answers AwaitAdHocCheck(const std::string& subject, const absl::Notification& stop);

 private:
  struct AdHocCheck {
    CheckTarget asked;
    absl::Time deadline;
    Answers answers;
  };

  // Brings the sitting up to date with `plan` and with who is present.
  void RefreshSnapshot(const Plan& plan) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Status ActOnPops(std::vector<HealthTransition> transitions, const Plan& plan,
                         const FailoverConfig& config);
  absl::Status AdmitServers(std::span<const HealthTransition> transitions, const Plan& plan);

  Planner& planner_;
  Publisher& publisher_;
  OriginFailoverExecutor& origin_failover_;
  EventLog& events_;
  Clock& clock_;
  const Latest<const Setup>& setup_;

  absl::Mutex mutex_;
  CheckResults check_results_ ABSL_GUARDED_BY(mutex_);
  HealthEvaluator evaluator_ ABSL_GUARDED_BY(mutex_);
  Health shadow_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Snapshot> snapshot_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, AdHocCheck> ad_hoc_checks_ ABSL_GUARDED_BY(mutex_);  // By subject.
};

}  // namespace uptier
