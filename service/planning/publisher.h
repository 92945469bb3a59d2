// The only way in which a new plan version comes about. A version is first written to the database,
// and then pushed to the PlanFeed.
//
// An *edit* changes hints, zone settings, named origins or their pins, and says which. A *revision*
// changes the plan inputs, and so may move any origin.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "base/os/clock.h"
#include "base/os/fair_mutex.h"
#include "service/planning/move_recorder.h"
#include "service/planning/plan_feed.h"
#include "service/planning/plan_inputs.h"
#include "service/telemetry/metrics.h"
#include "store/store.h"

namespace uptier {

// The turns in which versions are published. Drains, pins and failovers go first, then the rest of
// what the operator does, and then the zones and the service's own upkeep take turns.
inline const Turn kUrgentTurn = {Turn::kUrgent};
inline const Turn kOperatorsTurn = {Turn::kAhead};
inline const Turn kUpkeepTurn = {Turn::kShared};

// Which replicas may publish a version.
enum class Author : bool { kAnyReplica, kLeader };

// Numbers, stores and announces plan versions.
//
// Thread-safe. Versions take turns under a lock, where none decides more origins than it edits. A
// zone's setting edits all of the zone's, which takes one scan of the plan to list. If a write
// fails, nothing is pushed.
//
// Replicas take turns too, under the database's lock. Each first catches up with what the others
// have published, so a version is always made from the one before, and has one content everywhere.
class Publisher {
 public:
  // Writes to the database, given the current plan. Returns what it edited, as EntriesAffectedBy
  // takes it.
  using Editor = absl::FunctionRef<absl::StatusOr<std::vector<OriginId>>(Database&, const Plan&)>;

  struct Revision {
    PlanInputs inputs;             // At first, the current ones.
    std::vector<OriginId> edited;  // What else was written, as an Editor returns it.
    bool publish = false;          // If this stays false, the transaction makes no version.
  };
  using Reviser = absl::FunctionRef<absl::Status(Database&, const Plan&, Revision&)>;

  Publisher(Store& store, PlanFeed& plan_feed, Metrics& metrics, const Clock& clock)
      : store_(store),
        plan_feed_(plan_feed),
        metrics_(metrics),
        clock_(clock),
        moves_(store, metrics) {}

  // Pushes the plan made from the inputs and version that `read` returns, and from the stored
  // zones. No edit runs meanwhile.
  absl::Status Resume(absl::FunctionRef<absl::StatusOr<std::pair<PlanInputs, uint64_t>>()> read);

  // Catches up with the other replicas, if there are any.
  absl::Status Sync();

  // Runs `editor` in a transaction, and publishes a version unless it edits nothing.
  absl::Status Edit(const Turn& turn, const std::string& cause, Editor editor);

  // Returns whether a long edit that has done `items` should end its transaction, and go on in
  // another turn.
  bool ShouldYield(size_t items) const;

  // Runs `reviser` in a transaction, in an urgent turn, and publishes its revision. It may run more
  // than once. In a large plan, the version's moves are left for moves() to record.
  absl::Status Revise(const std::string& cause, Reviser reviser);

  // Returns how many edits and revisions wait for their turn.
  size_t waiting() const { return mutex_.waiting(); }

  MoveRecorder& moves() { return moves_; }
  const Store& store() const { return store_; }
  std::shared_ptr<const Plan> plan() const { return plan_feed_.current(); }

  // Returns the database's state id, as of when the plan was last read whole.
  std::string state_id() const { return *state_id_.Get(); }

  // Returns the current plan's inputs, or null before the first plan.
  std::shared_ptr<const PlanInputs> inputs() const { return inputs_.Get(); }

 private:
  // Runs `write` in a transaction that has caught up with the other replicas, and then `push`, both
  // in one turn.
  absl::Status InTurn(const Turn& turn,
                      absl::FunctionRef<absl::Status(Database&, const Plan&)> write,
                      absl::FunctionRef<void()> push);

  // Pushes what other replicas have published. Returns Aborted unless the newest version was made
  // from `inputs`.
  absl::Status CatchUp(Database& db, std::shared_ptr<const PlanInputs> inputs)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status SkipPast(uint64_t version);
  absl::Status ReadStateId(Database& db);

  // Stores the version that follows `before`, and returns it.
  absl::StatusOr<VersionEntry> Record(Database& db, const Plan& before, const PlanInputs& inputs,
                                      const std::string& cause, bool new_inputs,
                                      std::span<const OriginId> edited) const;

  Store& store_;
  PlanFeed& plan_feed_;
  Metrics& metrics_;
  const Clock& clock_;
  MoveRecorder moves_;
  FairMutex mutex_;  // Held from choosing a version number until the plan is pushed.
  absl::Mutex syncing_ ABSL_ACQUIRED_BEFORE(mutex_);
  Latest<const PlanInputs> inputs_;
  Latest<const std::string> state_id_;
};

// Runs `attempt`, and retries it a few times while it returns Aborted, which means that another
// writer came first. Returns the last status.
absl::Status RetryRaces(absl::FunctionRef<absl::Status()> attempt);

}  // namespace uptier
