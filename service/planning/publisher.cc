#include "service/planning/publisher.h"

#include "base/runs.h"
#include "store/blobs.h"
#include "store/codec/codec.h"
#include "store/overrides.h"
#include "store/replicas.h"

namespace uptier {
namespace {

// A long edit does at least this many items in a turn, or syncing to disk would be all its work.
constexpr size_t kLeastItemsPerTurn = 4;
// And at most this many, since all that it wrote is read back before its turn ends.
constexpr size_t kMostItemsPerTurn = 500;
// Fewer on PostgreSQL, where another replica may be waiting unseen.
constexpr size_t kMostItemsPerSharedTurn = 50;

// A plan with up to this many entries is compared in a few milliseconds. That is done before Revise
// returns, so that the moves are in the history by then.
constexpr size_t kMostEntriesComparedAtOnce = 2000;

bool IsSmall(const Plan& plan) {
  const Overrides& overrides = plan.overrides();
  return plan.measurements().probes().addresses.size() + overrides.origins.size() +
             overrides.hints.size() + overrides.origin_pins.all().size() <=
         kMostEntriesComparedAtOnce;
}

std::shared_ptr<const Plan> MakePlan(const PlanInputs& inputs, Overrides overrides,
                                     uint64_t version) {
  return std::make_shared<const Plan>(inputs.PlanWith(std::move(overrides), version));
}

}  // namespace

absl::Status RetryRaces(absl::FunctionRef<absl::Status()> attempt) {
  constexpr int kMostRaces = 8;
  absl::Status status = attempt();
  for (int race = 0; race < kMostRaces && absl::IsAborted(status); ++race) status = attempt();
  return status;
}

absl::Status Publisher::Resume(
    absl::FunctionRef<absl::StatusOr<std::pair<PlanInputs, uint64_t>>()> read) {
  moves_.RecordAll();  // Before `read` puts another history in place.
  const FairLock lock(mutex_);
  ASSIGN_OR_RETURN(auto stored, read());
  Overrides overrides;
  RETURN_IF_ERROR(store_.Read([&](Database& db) {
    RETURN_IF_ERROR(ReadStateId(db));
    return LoadOverrides(db, overrides);
  }));
  plan_feed_.Push(MakePlan(stored.first, std::move(overrides), stored.second), nullptr);
  inputs_.Set(std::make_shared<const PlanInputs>(std::move(stored.first)));
  return absl::OkStatus();
}

absl::Status Publisher::ReadStateId(Database& db) {
  ASSIGN_OR_RETURN(std::string id, StateId(db));
  state_id_.Set(std::make_shared<const std::string>(std::move(id)));
  return absl::OkStatus();
}

absl::Status Publisher::CatchUp(Database& db, std::shared_ptr<const PlanInputs> inputs) {
  if (!store_.shared()) return absl::OkStatus();
  const std::shared_ptr<const Plan> before = plan();
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> found, NewestVersion(db));
  const VersionEntry newest = found.value_or(VersionEntry());
  if (!inputs->IsThatOf(newest) || newest.version < before->version())
    return absl::AbortedError("other replicas keep changing the plan: try again");
  if (newest.version == before->version()) return absl::OkStatus();

  ASSIGN_OR_RETURN(Changes changes, ChangesBetween(db, before->version(), newest.version));
  if (before->version() == 0) changes = {.new_inputs = true};
  Overrides overrides = before->overrides();
  if (changes.edited) {
    RETURN_IF_ERROR(LoadEdited(db, *changes.edited, overrides));
  } else {
    RETURN_IF_ERROR(LoadOverrides(db, overrides));
    RETURN_IF_ERROR(ReadStateId(db));
  }
  const auto after =
      changes.new_inputs
          ? MakePlan(*inputs, std::move(overrides), newest.version)
          : std::make_shared<const Plan>(before->With(std::move(overrides), newest.version));
  std::shared_ptr<PlanChanges> step;
  if (changes.edited) {
    const std::vector<OriginId> affected = EntriesAffectedBy(*changes.edited, *after);
    step = changes.new_inputs ? std::make_shared<PlanChanges>(affected, before, after)
                              : std::make_shared<PlanChanges>(affected);
    if (changes.new_inputs) moves_.Add(step, std::nullopt);
  }
  inputs_.Set(std::move(inputs));
  plan_feed_.Push(after, std::move(step));
  return absl::OkStatus();
}

// Adds a version above `version` to a database that has lost versions which edges may hold, as when
// it is restored by its own tools.
absl::Status Publisher::SkipPast(uint64_t version) {
  return store_.Write([&](Database& db) -> absl::Status {
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, NewestVersion(db));
    if (!newest) return absl::DataLossError(db.name() + " has lost the plan: restore a backup");
    if (newest->version >= version) return absl::OkStatus();
    RETURN_IF_ERROR(RevokeLease(db));
    return RepeatVersion(db, *newest, version, "the database went back to", clock_.Now());
  });
}

absl::Status Publisher::Sync() {
  if (!store_.shared()) return absl::OkStatus();
  const absl::MutexLock sync_lock(&syncing_);
  std::shared_ptr<const PlanInputs> loaded;
  return RetryRaces([&]() -> absl::Status {
    const uint64_t ours = plan()->version();
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> found, store_.Read(NewestVersion));
    const VersionEntry newest = found.value_or(VersionEntry());
    if (newest.version == ours) return absl::OkStatus();
    if (newest.version < ours) {
      RETURN_IF_ERROR(SkipPast(ours));
      return absl::AbortedError("the database keeps losing versions");
    }
    if (loaded == nullptr) {
      // The version may be this replica's own, and about to be pushed.
      const FairLock lock(mutex_);
      if (plan()->version() >= newest.version) return absl::OkStatus();
      loaded = inputs();
    }
    // Loading may take seconds, so `mutex_`, which a drain needs, is not held.
    if (!loaded->IsThatOf(newest)) {
      ASSIGN_OR_RETURN(PlanInputs next, LoadPlanInputs(store_, newest, *loaded));
      loaded = std::make_shared<const PlanInputs>(std::move(next));
    }
    const FairLock lock(mutex_);
    return store_.Read([&](Database& db) {
      return db.Snapshot([&]() ABSL_NO_THREAD_SAFETY_ANALYSIS { return CatchUp(db, loaded); });
    });
  });
}

absl::Status Publisher::InTurn(const Turn& turn,
                               absl::FunctionRef<absl::Status(Database&, const Plan&)> write,
                               absl::FunctionRef<void()> push) {
  const Metrics::Timer timer(metrics_, Metrics::Work::kPublish);
  bool behind = false;
  const auto attempt = [&]() -> absl::Status {
    if (behind) RETURN_IF_ERROR(Sync());
    const FairLock lock(mutex_, turn);
    RETURN_IF_ERROR(store_.Write([&](Database& db) ABSL_NO_THREAD_SAFETY_ANALYSIS {
      behind = true;
      RETURN_IF_ERROR(CatchUp(db, inputs()));
      return write(db, *plan());
    }));
    push();
    return absl::OkStatus();
  };
  return RetryRaces(attempt);
}

absl::Status Publisher::Edit(const Turn& turn, const std::string& cause, Editor editor) {
  std::shared_ptr<const Plan> after;
  std::vector<OriginId> affected;
  std::vector<MoveEntry> moves;
  VersionEntry version;
  const auto write = [&](Database& db, const Plan& before) -> absl::Status {
    after = nullptr;
    ASSIGN_OR_RETURN(std::vector<OriginId> edited, editor(db, before));
    if (edited.empty()) return absl::OkStatus();
    SortAndDeduplicate(edited);
    Overrides overrides = before.overrides();
    RETURN_IF_ERROR(LoadEdited(db, edited, overrides));
    ASSIGN_OR_RETURN(version, Record(db, before, *inputs(), cause, /*new_inputs=*/false, edited));
    after = std::make_shared<const Plan>(before.With(std::move(overrides), version.version));
    affected = EntriesAffectedBy(edited, *after);
    moves = MoveEntries(MovesAmong(affected, before, *after, kMaxMovesPerVersion), *after);
    MoveRecorder::Attribute(version, moves);
    return AddMoves(db, moves);
  };
  return InTurn(turn, write, [&] {
    if (after == nullptr) return;
    plan_feed_.Push(after, std::make_shared<PlanChanges>(affected));
    moves_.Announce(version, moves.size());
  });
}

bool Publisher::ShouldYield(size_t items) const {
  return items >= (store_.shared() ? kMostItemsPerSharedTurn : kMostItemsPerTurn) ||
         (items >= kLeastItemsPerTurn && waiting() > 0);
}

absl::Status Publisher::Revise(const std::string& cause, Reviser reviser) {
  // These outlive the turn, since freeing a round's measurements takes a while.
  std::shared_ptr<const Plan> before;
  std::shared_ptr<const PlanInputs> replaced;

  std::shared_ptr<const Plan> after;
  Revision revision;
  VersionEntry version;
  const auto write = [&](Database& db, const Plan& current) -> absl::Status {
    revision = {*inputs()};
    RETURN_IF_ERROR(reviser(db, current, revision));
    if (!revision.publish) return absl::OkStatus();
    PlanInputs& next = revision.inputs;
    const InputDigests& digests = next.digests;
    for (const std::string& digest :
         {digests.fleet, digests.ranges, digests.aggregate, digests.choices})
      RETURN_IF_ERROR(CheckBlob(db, digest));
    ASSIGN_OR_RETURN(next.operator_state_digest, PutBlob(db, Encode(next.operator_state)));
    Overrides overrides = current.overrides();
    RETURN_IF_ERROR(LoadEdited(db, revision.edited, overrides));
    ASSIGN_OR_RETURN(version,
                     Record(db, current, next, cause, /*new_inputs=*/true, revision.edited));
    after = MakePlan(next, std::move(overrides), version.version);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(InTurn(kUrgentTurn, write, [&] {
    if (!revision.publish) return;
    before = plan();
    const auto changes =
        std::make_shared<PlanChanges>(EntriesAffectedBy(revision.edited, *after), before, after);
    replaced = inputs_.Set(std::make_shared<const PlanInputs>(std::move(revision.inputs)));
    plan_feed_.Push(after, changes);
    moves_.Add(changes, version);
  }));
  if (before != nullptr && IsSmall(*before) && IsSmall(*after)) moves_.RecordAll();
  return absl::OkStatus();
}

absl::StatusOr<VersionEntry> Publisher::Record(Database& db, const Plan& before,
                                               const PlanInputs& inputs, const std::string& cause,
                                               bool new_inputs,
                                               std::span<const OriginId> edited) const {
  VersionEntry entry = {before.version() + 1, clock_.Now(), cause, inputs.digests,
                        inputs.operator_state_digest};
  if (store_.shared()) RETURN_IF_ERROR(AddChanges(db, entry.version, new_inputs, edited));
  RETURN_IF_ERROR(AddVersion(db, entry));
  return entry;
}

}  // namespace uptier
