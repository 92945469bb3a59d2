// Connects the witnesses to the plan.
//
// A witness asks for its check assignments (DutyOf), and reports its check results
// (RecordResults). An evaluation (Evaluate) turns the results into health transitions, such as
// marking a PoP down, and acts on them. An ad hoc check is one that the operator asks every witness
// to run once.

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

// Holds the check assignments and results, and carries out health transitions.
//
// Thread-safe. Check results are kept in memory only. After a restart, the plan keeps its stored
// health until there is new evidence.
class HealthController {
 public:
  // Who checks what. It is rebuilt when the plan, the configuration or the present agents change.
  struct Roster {
    Roster(const Plan& plan, std::shared_ptr<const Setup> current, std::vector<Observer> agents,
           const Roster* earlier);

    uint64_t version;  // The plan version that it was made for.
    std::shared_ptr<const Setup> setup;
    std::vector<Observer> present;
    WitnessSet witness_set;
    CheckAssignments assignments;
    AddressGuard guard;
  };

  // The controller's view of the fleet at one moment. It is rebuilt at each evaluation.
  struct Snapshot {
    std::shared_ptr<const Roster> roster;
    Health health;  // Includes the transitions of shadow mode.

    // Whether each witness is isolated, by name in lower case. Only witnesses that have reported
    // lately have an entry.
    std::map<std::string, bool> isolated;
  };

  struct Duty {
    std::shared_ptr<const Roster> roster;
    std::vector<std::shared_ptr<const CheckTarget>> targets;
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

  // Runs one evaluation, and acts on its transitions. Call it on the leader, from one thread,
  // several times in each check interval.
  absl::Status Evaluate();

  // Keeps the check assignments current, without evaluating. A replica that does not lead calls
  // this in place of Evaluate.
  void RefreshAssignments();

  // Returns the latest snapshot, after rebuilding it if the plan is newer.
  std::shared_ptr<const Snapshot> snapshot();

  // Returns what `observer` should check now, including ad hoc checks. `only` limits the result to
  // one part of the assignments.
  Duty DutyOf(const Observer& observer, std::optional<CheckTarget::Part> only);

  // Records an observer's results, as CheckResults::Note does. Results for subjects that are not
  // assigned are dropped, as are results that are too old.
  void RecordResults(const Observer& observer, std::vector<CheckResult> results,
                     std::optional<bool> isolated, absl::Time asked);

  // Records what the agent of `node` says is wrong with its cache, which is "" if nothing is.
  void RecordFault(const std::string& node, const std::string& fault);

  // Returns whether more failure domains find `subject` not up than up. This is weaker than a
  // quorum.
  bool LooksDown(const std::string& subject);

  // Asks every witness to check `ad_hoc` once.
  void StartAdHocCheck(CheckTarget ad_hoc);

  // Waits until every running witness has answered the ad hoc check, two check intervals have
  // passed since its start, or `stop` is notified. Returns the answers so far, and ends the check.
  Answers AwaitAdHocCheck(const std::string& subject, const absl::Notification& stop);

 private:
  struct AdHocCheck {
    CheckTarget target;
    absl::Time deadline;
    Answers answers;
  };

  // Rebuilds `snapshot_` from `plan` and from the witnesses that are reporting.
  void RefreshSnapshot(const Plan& plan) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Takes the plan's health for the controller's own. What the operator has cleared from it must
  // not come back on the strength of earlier checks, whichever replica took the call.
  void AdoptHealth(const Health& published) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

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
  NodeFaults node_faults_ ABSL_GUARDED_BY(mutex_);
  HealthEvaluator evaluator_ ABSL_GUARDED_BY(mutex_);

  // The health with every transition applied. In shadow mode it differs from the plan's.
  Health health_ ABSL_GUARDED_BY(mutex_);

  std::shared_ptr<const Snapshot> snapshot_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, AdHocCheck> ad_hoc_checks_ ABSL_GUARDED_BY(mutex_);  // By subject.
};

}  // namespace uptier
