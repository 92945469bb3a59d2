// Keeps the plan in step with the probes, the ranges and the operator.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"
#include "service/planning/sample_buffer.h"
#include "service/telemetry/event_log.h"
#include "service/telemetry/last_error.h"

namespace uptier {

enum class Author : bool { kAnyReplica, kLeader };

// Thread-safe. One of its jobs runs at a time, and none holds up a query, a report or a hint.
class Planner {
 public:
  Planner(Store& store, Publisher& publisher, SampleBuffer& sample_buffer, Metrics& metrics,
          EventLog& events, const Clock& clock)
      : store_(store),
        publisher_(publisher),
        sample_buffer_(sample_buffer),
        metrics_(metrics),
        events_(events),
        clock_(clock) {}

  // Takes up where the stored state left off: the same plan, under the same version. `prepare` runs
  // first, while nothing else can write. Configure must follow.
  absl::Status Resume(std::shared_ptr<const Setup> setup,
                      absl::FunctionRef<absl::Status()> prepare);

  // For a replica that has been elected under `token`: takes over the last leader's samples.
  // Configure must follow. Until then, and after it is deposed, it ends no round and adopts no
  // ranges.
  absl::Status TakeOver(int64_t token);

  // For a replica: passes the samples that it has accepted on to whoever ends the round.
  absl::Status ShareSamples();

  // For a replica that does not lead.
  absl::Status ReadLastRound();

  // Replans if `setup` changes anything. After a failure the old one stays.
  absl::Status Configure(std::shared_ptr<const Setup> setup, const std::string& cause);

  // Folds the reported samples into the window, and publishes a version unless the plan is held:
  // frozen, under an alarm, or in shadow mode.
  absl::Status EndRound();

  // A feed has a new copy on disk.
  absl::Status AdoptFeed(const std::string& vendor);

  // `audit` needs no time. An edit that changes nothing publishes nothing.
  absl::Status EditOperatorState(
      const AuditEntry& audit,
      absl::FunctionRef<absl::Status(OperatorState&, const Measurements&)> edit,
      Author author = Author::kAnyReplica);

  absl::Status Rollback(uint64_t version, const std::string& actor);

  // Keeps the samples of the unfinished round for the next start.
  absl::Status SavePendingSamples();

  // These never wait for a job.
  std::shared_ptr<const MergedRanges> ranges() const { return ranges_.Get(); }
  absl::Time last_round() const { return absl::FromUnixMicros(last_round_micros_); }
  std::string round_error() const { return round_error_.message(); }

 private:
  // Runs `job` on the newest foundation, which it finds in `base_`, and again if another replica
  // gets in first.
  absl::Status Attempt(absl::FunctionRef<absl::Status()> job);

  absl::Status TryEndRound();
  absl::Status PublishRound();
  absl::Status TryRollback(uint64_t version, const std::string& actor);

  // Whether the plan is to keep its probes and ranges.
  bool IsHeld(const Setup& setup, const OperatorState& operator_state) const;

  // Records the moves that a round would have made.
  void RunShadowRound();

  absl::StatusOr<PlanInputs> MakePlanInputs(const Setup& setup, const MergedRanges& ranges,
                                            SampleWindow& window, OperatorState operator_state,
                                            bool ends_round = false);
  absl::Status Publish(PlanInputs inputs, const std::string& cause, std::optional<AuditEntry> audit,
                       Author author);

  // In planner_samples.cc.
  absl::StatusOr<SampleWindow> LoadWindow(string_view key);
  absl::Status LoadSamples();
  absl::Status GatherSamples();
  absl::Status SaveRound(Database& db, const std::string& window_digest);
  absl::Status Tidy();

  Store& store_;
  Publisher& publisher_;
  SampleBuffer& sample_buffer_;
  Metrics& metrics_;
  EventLog& events_;
  const Clock& clock_;

  absl::Mutex mutex_;
  std::shared_ptr<const Setup> setup_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const PlanInputs> base_ ABSL_GUARDED_BY(mutex_);
  int64_t samples_gathered_ ABSL_GUARDED_BY(mutex_) =
      0;  // A cursor into those that replicas share.
  SampleWindow window_ ABSL_GUARDED_BY(mutex_);
  std::optional<PlanInputs> shadow_
      ABSL_GUARDED_BY(mutex_);  // Where the shadow rounds have got to.
  Latest<const MergedRanges> ranges_;
  LastError round_error_;
  std::atomic<int64_t> last_round_micros_ = 0;
};

}  // namespace uptier
