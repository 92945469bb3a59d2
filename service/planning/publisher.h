// The only way in which a new plan version comes about. A version is first written to the database,
// and then pushed to the PlanFeed.
//
// A version changes either the plan inputs (Replace, which the Planner calls), or customers' hints,
// zone settings and named origins (EditZone).

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "base/os/clock.h"
#include "engine/plan/diff.h"
#include "engine/plan/operator_state.h"
#include "service/planning/plan_feed.h"
#include "service/telemetry/metrics.h"
#include "store/history.h"
#include "store/replicas.h"
#include "store/store.h"

namespace uptier {

// Everything that a plan is made from, except customers' hints, zone settings and named origins.
// The digests name its blobs, which are already in the store.
struct PlanInputs {
  std::shared_ptr<const Measurements> measurements;
  InputDigests digests;
  OperatorState operator_state;
  std::string operator_state_digest;
  std::shared_ptr<const StickyChoices> choices = std::make_shared<StickyChoices>();

  // Returns whether `version` was made from these inputs.
  bool IsThatOf(const VersionEntry& version) const {
    return digests == version.digests && operator_state_digest == version.operator_state;
  }

  // Returns the plan of these inputs, with the customers' data from `overrides`. The operator state
  // and the sticky choices replace those in `overrides`.
  Plan PlanWith(Overrides overrides, uint64_t version) const;
};

// Numbers, stores and announces plan versions.
//
// Thread-safe. Customers' edits take turns under a short lock. The slow part of Replace happens
// outside that lock, so a hint does not wait for a replan. If a write fails, nothing is pushed.
//
// Replicas take turns too, under the database's lock. Each first catches up with what the others
// have published, so a version is always made from the one before, and has one content everywhere.
class Publisher {
 public:
  static constexpr size_t kMaxMovesPerVersion = 10'000;

  // Changes hints, zone settings or origins in the database, and returns the plan entries that this
  // may affect.
  using Edit = absl::FunctionRef<absl::StatusOr<std::vector<OriginId>>(Database&, const Plan&)>;

  Publisher(Store& store, PlanFeed& plan_feed, Metrics& metrics, const Clock& clock)
      : store_(store), plan_feed_(plan_feed), metrics_(metrics), clock_(clock) {}

  // Pushes the plan made from the inputs and version that `read` returns, and from the stored
  // zones. No edit runs meanwhile.
  absl::Status Resume(absl::FunctionRef<absl::StatusOr<std::pair<PlanInputs, uint64_t>>()> read);

  // Catches up with the other replicas, if there are any.
  absl::Status Sync();

  // Publishes a version with `inputs` in place of `base`. `also` runs in the same transaction.
  // Returns Aborted if another replica has replaced `base` meanwhile. Calls must not overlap with
  // each other or with Resume.
  absl::Status Replace(const PlanInputs& base, PlanInputs inputs, const std::string& cause,
                       absl::FunctionRef<absl::Status(Database&)> also);

  // Runs `edit` in a transaction, and publishes a version unless it affects no entry. If `zone` is
  // empty, the edit may touch any zone.
  absl::Status EditZone(const Zone& zone, const std::string& cause, Edit edit);

  const Store& store() const { return store_; }
  std::shared_ptr<const Plan> plan() const { return plan_feed_.current(); }

  // Returns the database's state id, as of when the plan was last read whole.
  std::string state_id() const { return *state_id_.Get(); }

  // Returns the current plan's inputs, or null before the first plan.
  std::shared_ptr<const PlanInputs> inputs() const { return inputs_.Get(); }

 private:
  // Pushes what other replicas have published. Returns Aborted unless the newest version was made
  // from `inputs`.
  absl::Status CatchUp(Database& db, const PlanInputs& inputs)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status SkipPast(uint64_t version);
  absl::Status TryEditZone(const Zone& zone, const std::string& cause, Edit edit);
  absl::Status ReadStateId(Database& db);

  absl::Status Record(Database& db, uint64_t version, const PlanInputs& inputs,
                      const std::string& cause, std::vector<MoveEntry> moves,
                      const std::optional<Zone>& edited, std::span<const OriginId> changed) const;
  void Push(std::shared_ptr<const Plan> plan, PlanDiff diff, const std::string& cause);

  Store& store_;
  PlanFeed& plan_feed_;
  Metrics& metrics_;
  const Clock& clock_;
  absl::Mutex mutex_;  // Held from choosing a version number until the plan is pushed.
  absl::Mutex syncing_ ABSL_ACQUIRED_BEFORE(mutex_);
  Latest<const PlanInputs> inputs_;
  Latest<const std::string> state_id_;
};

// Runs `attempt`, and retries it a few times while it returns Aborted, which means that another
// replica wrote first. Returns the last status.
absl::Status RetryRaces(absl::FunctionRef<absl::Status()> attempt);

}  // namespace uptier
