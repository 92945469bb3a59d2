// The one way that a new plan version comes about: written down first, then posted.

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

// All of a plan but the customers' hints, switches and origins. Its blobs are in the store.
struct PlanInputs {
  std::shared_ptr<const Measurements> measurements;
  InputDigests digests;
  OperatorState operator_state;
  std::string operator_state_digest;
  std::shared_ptr<const StickyChoices> choices = std::make_shared<StickyChoices>();

  bool IsThatOf(const VersionEntry& version) const {
    return digests == version.digests && operator_state_digest == version.operator_state;
  }

  // `overrides` with the controls and the seats.
  Plan PlanWith(Overrides overrides, uint64_t version) const;
};

// Thread-safe. Customers' edits take turns under a short lock. The slow part of Replace happens
// outside it, so a hint does not wait for a replan. If a write fails, nothing is posted.
//
// Replicas take turns too, under the database's lock. Each first catches up with what the others
// have published, so a version is always made from the one before, and has one content everywhere.
class Publisher {
 public:
  static constexpr size_t kMaxMovesPerVersion = 10'000;

  // Changes hints, switches or origins in the database, and gives the entries that this may affect.
  using Edit = absl::FunctionRef<absl::StatusOr<std::vector<OriginId>>(Database&, const Plan&)>;

  Publisher(Store& store, PlanFeed& plan_feed, Metrics& metrics, const Clock& clock)
      : store_(store), plan_feed_(plan_feed), metrics_(metrics), clock_(clock) {}

  // Posts the stored plan that `read` gives, with the stored hints. No edit runs meanwhile.
  absl::Status Resume(absl::FunctionRef<absl::StatusOr<std::pair<PlanInputs, uint64_t>>()> read);

  // Catches up with the other replicas, if there are any.
  absl::Status Sync();

  // `also` runs in the same transaction. Calls must not overlap with each other or with Resume. It
  // is Aborted if another replica has replaced `base` meanwhile.
  absl::Status Replace(const PlanInputs& base, PlanInputs inputs, const std::string& cause,
                       absl::FunctionRef<absl::Status(Database&)> also);

  // With no zone, the edit may touch any. If it affects nothing, there is no new version.
  absl::Status EditZone(const Zone& zone, const std::string& cause, Edit edit);

  const Store& store() const { return store_; }
  std::shared_ptr<const Plan> plan() const { return plan_feed_.current(); }

  // As the database had it when the plan was last read whole.
  std::string state_id() const { return *state_id_.Get(); }

  // Null before the first plan.
  std::shared_ptr<const PlanInputs> inputs() const { return inputs_.Get(); }

 private:
  // Posts what the others have published. Aborted unless the newest of that rests on `inputs`.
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
  absl::Mutex mutex_;  // Held from choosing a version number to posting it.
  absl::Mutex syncing_ ABSL_ACQUIRED_BEFORE(mutex_);
  Latest<const PlanInputs> inputs_;
  Latest<const std::string> state_id_;
};

// Runs `attempt` again, a few times, for as long as it is Aborted because another replica got in
// first.
absl::Status RetryRaces(absl::FunctionRef<absl::Status()> attempt);

}  // namespace uptier
