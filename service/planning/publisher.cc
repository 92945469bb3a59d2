#include "service/planning/publisher.h"

#include <algorithm>
#include <iterator>

#include "base/os/log.h"
#include "base/runs.h"
#include "report/move_text.h"
#include "service/planning/plan_inputs.h"
#include "store/blobs.h"
#include "store/zones.h"

namespace uptier {
namespace {

std::shared_ptr<const Plan> MakePlan(const PlanInputs& inputs, Overrides overrides,
                                     uint64_t version) {
  return std::make_shared<const Plan>(inputs.PlanWith(std::move(overrides), version));
}

std::vector<MoveEntry> MoveEntries(const PlanDiff& diff, const Plan& after,
                                   const std::string& cause) {
  std::vector<MoveEntry> entries;
  entries.reserve(diff.moves.size());
  for (const Move& move : diff.moves) {
    entries.push_back({.zone = move.origin.zone.name(),
                       .ip = move.region.empty() ? move.origin.name() : "",
                       .region = move.region,
                       .from = Describe(move.from),
                       .to = Describe(move.to),
                       .reason = absl::StrCat(cause, "; ", WhyMoved(move, after))});
  }
  return entries;
}

}  // namespace

absl::Status RetryRaces(absl::FunctionRef<absl::Status()> attempt) {
  constexpr int kMostRaces = 8;
  absl::Status status = attempt();
  for (int race = 0; race < kMostRaces && absl::IsAborted(status); ++race) status = attempt();
  return status;
}

Plan PlanInputs::PlanWith(Overrides overrides, uint64_t version) const {
  operator_state.ApplyTo(overrides, measurements->pops());
  overrides.choices = choices;
  return {measurements, std::move(overrides), version};
}

absl::Status Publisher::Resume(
    absl::FunctionRef<absl::StatusOr<std::pair<PlanInputs, uint64_t>>()> read) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(auto stored, read());
  Overrides overrides;
  RETURN_IF_ERROR(store_.Read([&](Database& db) {
    RETURN_IF_ERROR(ReadStateId(db));
    return LoadZone(db, {}, overrides);
  }));
  plan_feed_.Push(MakePlan(stored.first, std::move(overrides), stored.second), std::nullopt);
  inputs_.Set(std::make_shared<const PlanInputs>(std::move(stored.first)));
  return absl::OkStatus();
}

absl::Status Publisher::ReadStateId(Database& db) {
  ASSIGN_OR_RETURN(std::string id, StateId(db));
  state_id_.Set(std::make_shared<const std::string>(std::move(id)));
  return absl::OkStatus();
}

absl::Status Publisher::CatchUp(Database& db, const PlanInputs& inputs) {
  if (!store_.shared()) return absl::OkStatus();
  const std::shared_ptr<const Plan> before = plan_feed_.current();
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> found, NewestVersion(db));
  const VersionEntry newest = found.value_or(VersionEntry());
  if (!inputs.IsThatOf(newest) || newest.version < before->version())
    return absl::AbortedError("other replicas keep changing the plan: try again");
  if (newest.version == before->version()) return absl::OkStatus();

  ASSIGN_OR_RETURN(Changes changes, ChangesBetween(db, before->version(), newest.version));
  if (before->version() == 0) changes = {{Zone()}};
  Overrides overrides = before->overrides();
  for (const Zone& zone : changes.zones) RETURN_IF_ERROR(LoadZone(db, zone, overrides));
  if (!changes.entries) RETURN_IF_ERROR(ReadStateId(db));
  if (inputs_.Get()->IsThatOf(newest)) {
    plan_feed_.Push(
        std::make_shared<const Plan>(before->With(std::move(overrides), newest.version)),
        std::move(changes.entries));
  } else {
    inputs_.Set(std::make_shared<const PlanInputs>(inputs));
    plan_feed_.Push(MakePlan(inputs, std::move(overrides), newest.version),
                    std::move(changes.entries));
  }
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
  PlanInputs next = *inputs();
  return RetryRaces([&]() -> absl::Status {
    const uint64_t ours = plan()->version();
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> found, store_.Read(NewestVersion));
    const VersionEntry newest = found.value_or(VersionEntry());
    if (newest.version == ours) return absl::OkStatus();
    if (newest.version < ours) {
      RETURN_IF_ERROR(SkipPast(ours));
      return absl::AbortedError("the database keeps losing versions");
    }
    // Loading may take seconds, so `mutex_`, which a hint needs, is not held yet.
    ASSIGN_OR_RETURN(next, LoadPlanInputs(store_, newest, next));
    const absl::MutexLock lock(&mutex_);
    return store_.Read([&](Database& db) {
      return db.Snapshot([&] {
        mutex_.AssertHeld();
        return CatchUp(db, next);
      });
    });
  });
}

absl::Status Publisher::Replace(const PlanInputs& base, PlanInputs inputs, const std::string& cause,
                                absl::FunctionRef<absl::Status(Database&)> also) {
  const std::shared_ptr<const Plan> before = plan_feed_.current();
  const std::shared_ptr<const Plan> draft = MakePlan(inputs, before->overrides(), 0);
  PlanDiff diff = Diff(*before, *draft, kMaxMovesPerVersion);
  std::vector<MoveEntry> moves = MoveEntries(diff, *draft, cause);

  const absl::MutexLock lock(&mutex_);
  std::shared_ptr<const Plan> plan;
  RETURN_IF_ERROR(store_.Write([&](Database& db) {
    mutex_.AssertHeld();
    RETURN_IF_ERROR(CatchUp(db, base));
    // Customers may have edited since the draft. Their edits are kept, and their entries sent
    // again.
    const PlanFeed::Update meanwhile = plan_feed_.Since(before->version());
    const std::vector<OriginId> edited =
        meanwhile.changed ? *meanwhile.changed : meanwhile.plan->Entries();
    diff.changed.insert(diff.changed.end(), edited.begin(), edited.end());
    plan = MakePlan(inputs, meanwhile.plan->overrides(), meanwhile.plan->version() + 1);

    const InputDigests& digests = inputs.digests;
    for (const std::string& digest : {digests.fleet, digests.ranges, digests.aggregate,
                                      digests.choices, inputs.operator_state_digest})
      RETURN_IF_ERROR(CheckBlob(db, digest));
    RETURN_IF_ERROR(also(db));
    return Record(db, plan->version(), inputs, cause, std::move(moves), std::nullopt, diff.changed);
  }));
  inputs_.Set(std::make_shared<const PlanInputs>(std::move(inputs)));
  Push(std::move(plan), std::move(diff), cause);
  return absl::OkStatus();
}

absl::Status Publisher::EditZone(const Zone& zone, const std::string& cause, Edit edit) {
  return RetryRaces([&] {
    absl::Status status = TryEditZone(zone, cause, edit);
    if (absl::IsAborted(status)) RETURN_IF_ERROR(Sync());
    return status;
  });
}

absl::Status Publisher::TryEditZone(const Zone& zone, const std::string& cause, Edit edit) {
  const absl::MutexLock lock(&mutex_);
  std::shared_ptr<const Plan> plan;
  PlanDiff diff;
  RETURN_IF_ERROR(store_.Write([&](Database& db) -> absl::Status {
    mutex_.AssertHeld();
    RETURN_IF_ERROR(CatchUp(db, *inputs()));
    const std::shared_ptr<const Plan> before = plan_feed_.current();
    ASSIGN_OR_RETURN(std::vector<OriginId> affected, edit(db, *before));
    if (affected.empty()) return absl::OkStatus();
    Overrides overrides = before->overrides();
    RETURN_IF_ERROR(LoadZone(db, zone, overrides));
    // A hint on an address, or a zone setting, affects the zone's named origins too.
    if (!std::ranges::all_of(affected, &OriginId::named)) {
      std::ranges::copy(overrides.origins.IdsIn(zone), std::back_inserter(affected));
    }
    SortAndDeduplicate(affected);
    plan = std::make_shared<const Plan>(before->With(std::move(overrides), before->version() + 1));
    diff.moves = MovesAmong(affected, *before, *plan, kMaxMovesPerVersion);
    // Every affected entry counts as changed, since an edit with no effect now may have one under
    // the inputs that Replace is preparing.
    diff.changed = std::move(affected);
    return Record(db, plan->version(), *inputs(), cause, MoveEntries(diff, *plan, cause), zone,
                  diff.changed);
  }));
  if (plan != nullptr) Push(std::move(plan), std::move(diff), cause);
  return absl::OkStatus();
}

absl::Status Publisher::Record(Database& db, uint64_t version, const PlanInputs& inputs,
                               const std::string& cause, std::vector<MoveEntry> moves,
                               const std::optional<Zone>& edited,
                               std::span<const OriginId> changed) const {
  if (store_.shared()) RETURN_IF_ERROR(AddChanges(db, version, edited, changed));
  const absl::Time now = clock_.Now();
  for (MoveEntry& move : moves) {
    move.time = now;
    move.version = version;
  }
  RETURN_IF_ERROR(AddMoves(db, moves));
  return AddVersion(db, {version, now, cause, inputs.digests, inputs.operator_state_digest});
}

void Publisher::Push(std::shared_ptr<const Plan> plan, PlanDiff diff, const std::string& cause) {
  const uint64_t version = plan->version();
  plan_feed_.Push(std::move(plan), std::move(diff.changed));
  metrics_.CountMoves(diff.moves.size());
  Log(Level::kInfo, "plan.published",
      {{"version", version}, {"cause", cause}, {"moves", diff.moves.size()}});
}

}  // namespace uptier
