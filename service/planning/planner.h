// Keeps the plan in step with the probes, the ranges and the operator's edits.
//
// The planner owns the sample window. At the end of each round it moves the reported samples into
// the window, computes new PlanInputs, and hands them to the Publisher. The plan is "held" while it
// is frozen, in shadow mode, or under an alarm in every contour: it then keeps its probes and
// ranges.
//
//   RETURN_IF_ERROR(planner.Resume(setup, [] { return absl::OkStatus(); }));
//   RETURN_IF_ERROR(planner.Configure(setup, "start"));
//   RETURN_IF_ERROR(planner.EndRound());  // Once in each round interval.

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "engine/stability/hysteresis.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"
#include "service/planning/sample_buffer.h"
#include "service/telemetry/event_log.h"
#include "service/telemetry/last_error.h"

namespace uptier {

// The time of the newest reported sample of any address, and that of the median address's newest.
struct ProbeTimes {
  absl::Time newest;
  absl::Time median;
};

// Computes the inputs of new plan versions.
//
// Thread-safe. Of the jobs that need the sample window, one runs at a time, and each may take
// seconds. None holds up a query, a report, a hint, EditOperatorState or Rollback: a job computes
// from the plan as it was, and its result is then combined with the operator state as it is.
class Planner {
 public:
  using OperatorEdit = absl::FunctionRef<absl::Status(OperatorState&, const Measurements&)>;
  using DemandReader = std::function<absl::StatusOr<Demand>(const Plan& draft)>;

  Planner(Store& store, Publisher& publisher, SampleBuffer& sample_buffer, EventLog& events,
          Metrics& metrics, const Clock& clock, DemandReader read_demand)
      : store_(store),
        publisher_(publisher),
        sample_buffer_(sample_buffer),
        events_(events),
        metrics_(metrics),
        clock_(clock),
        read_demand_(std::move(read_demand)) {}

  // Returns the error that Resume would meet in `store`, if any.
  static absl::Status CheckStored(Store& store);

  // Loads the stored state, and serves the same plan under the same version. `prepare` runs first,
  // while nothing else in this process can publish. Configure must follow.
  absl::Status Resume(std::shared_ptr<const Setup> setup,
                      absl::FunctionRef<absl::Status()> prepare);

  // Makes this replica, which has been elected under `token`, the leader, and loads the previous
  // leader's samples. Configure must follow. Before this call, and after it is deposed, a replica
  // ends no round and publishes no new ranges.
  absl::Status TakeOver(int64_t token);

  // Moves the samples that this replica has accepted into the database, for the leader's next
  // round.
  absl::Status ShareSamples();

  // Updates last_round() from the database, and starts the sample buffer's next round if that has
  // changed. For a replica that does not lead.
  absl::Status ReadLastRound();

  // Adopts `setup`, and replans if it changes anything. After a failure the old setup stays.
  absl::Status Configure(std::shared_ptr<const Setup> setup, const std::string& cause);

  // Merges the reported samples into the window, and publishes a version unless the plan is held.
  // Only the leader may end a round.
  absl::Status EndRound();

  // Merges the ranges again, after a feed got a new copy on disk. On the leader, also replans.
  absl::Status AdoptFeed(const std::string& vendor);

  // Applies `edit` to the operator state, and publishes the result with `audit`, whose time is
  // filled in. An edit that changes nothing publishes nothing. `edit` may run more than once.
  absl::Status EditOperatorState(const AuditEntry& audit, OperatorEdit edit,
                                 Author author = Author::kAnyReplica);

  // Ends a freeze. The leader replans at once. Another replica has no samples, so there it takes
  // effect at the next round.
  absl::Status Unfreeze(const std::string& actor);

  // Publishes the measurements, pins and sticky choices of `version` as a new version, and freezes
  // the plan. The current drains, deployment and health are kept.
  absl::Status Rollback(uint64_t version, const std::string& actor);

  // Stores the samples of the unfinished round, for the next start.
  absl::Status SavePendingSamples();

  // The accessors below never wait for a job. A failed round is not the last round, and only the
  // leader has a round's error.
  std::shared_ptr<const MergedRanges> ranges() const { return ranges_.Get(); }
  absl::Time last_round() const { return absl::FromUnixMicros(last_round_micros_); }
  // As of the last round that had samples, whether or not the plan took them. Null if none had.
  std::shared_ptr<const ProbeTimes> probe_times() const { return probe_times_.Get(); }
  std::string round_error() const { return store_.leads() ? round_error_.message() : ""; }

 private:
  // What a job has computed from `base`, to be published.
  struct Draft {
    const PlanInputs& base;
    PlanInputs inputs;  // Its operator state is not used.
    std::string cause;
  };
  using Job = absl::FunctionRef<absl::Status(const PlanInputs& base)>;

  // Runs `job` on the newest plan inputs, and again if what it computed is outdated by then.
  absl::Status Attempt(Job job);

  // Publishes the draft's measurements and choices, after `also` has had the revision. Returns
  // Aborted if the base's have been replaced meanwhile, or the plan has come to be held.
  absl::Status Publish(const Draft& draft, Publisher::Reviser also);

  // Applies `edit` to the revision's operator state, as far as the failover settings allow. Adds
  // `audit`, if there is one and the revision changes anything.
  absl::Status ApplyEdit(const Setup& setup, OperatorEdit edit, std::optional<AuditEntry> audit,
                         Database& db, Publisher::Revision& revision) const;

  absl::Status TryEndRound();
  absl::Status PublishRound(const PlanInputs& base) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status TryRollback(const PlanInputs& base, uint64_t version, const std::string& actor);

  // Returns whether the plan must keep its probes and ranges.
  bool IsHeld(const Setup& setup, const OperatorState& operator_state) const;

  // Records the moves that a round would have made.
  absl::Status RunShadowRound(const PlanInputs& base) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Returns new measurements and sticky choices, which are saved, for use with `operator_state`.
  absl::StatusOr<PlanInputs> Replan(const PlanInputs& base, const Setup& setup,
                                    const MergedRanges& ranges, SampleWindow& window,
                                    const OperatorState& operator_state, bool ends_round = false);
  // Returns the sticky choices that follow those of `inputs`. A round also brings a new demand.
  absl::StatusOr<StickyChoices> NextChoices(PlanInputs inputs, const Setup& setup,
                                            ReplanReason reason);
  absl::StatusOr<Aggregate> ProbesFor(const PlanInputs& base, const Setup& setup,
                                      SampleWindow& window, const Health& health);

  // In planner_samples.cc.
  absl::Status LoadSamples() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status GatherSamples() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void NoteProbeTimes() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Stores the window, as far as it differs from the stored one, and returns its digest.
  absl::StatusOr<std::string> SaveWindow() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status SaveRound(Database& db, const std::string& window_digest)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Prunes the history, and deletes the blobs that are no longer used.
  absl::Status PruneStore() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  Publisher& publisher_;
  SampleBuffer& sample_buffer_;
  EventLog& events_;
  Metrics& metrics_;
  const Clock& clock_;
  const DemandReader read_demand_;

  absl::Mutex mutex_;  // Held by the job that is using the window.

  // The id of the last batch of shared samples that was merged into `window_`.
  int64_t samples_gathered_ ABSL_GUARDED_BY(mutex_) = 0;

  SampleWindow window_ ABSL_GUARDED_BY(mutex_);
  // The stored window, from which `window_` differs by its Changes(). Empty if there is none.
  std::string window_digest_ ABSL_GUARDED_BY(mutex_);

  // The result of the last shadow round, from which the next one starts.
  std::optional<PlanInputs> shadow_ ABSL_GUARDED_BY(mutex_);

  Latest<const Setup> setup_;  // Like `ranges_`, it is set only under `mutex_`.
  Latest<const MergedRanges> ranges_;
  Latest<const ProbeTimes> probe_times_;
  LastError round_error_;
  std::atomic<int64_t> last_round_micros_ = 0;
};

// Removes from `operator_state` the health that the failover settings do not enforce, and marks the
// PoPs that it adds to `before` as unproven. Every edit of the operator state must end with this.
void ApplyFailoverModes(const Setup& setup, const OperatorState& before,
                        OperatorState& operator_state);

}  // namespace uptier
