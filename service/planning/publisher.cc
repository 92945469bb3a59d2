#include "service/planning/publisher.h"

#include <algorithm>
#include <iterator>

#include "base/os/log.h"
#include "base/runs.h"
#include "report/move_text.h"
#include "service/planning/foundations.h"
#include "store/blobs.h"
#include "store/zones.h"

namespace uptier {
namespace {

std::shared_ptr<const Plan> MakePlan(const Foundation& foundation, Directives directives,
                                     uint64_t version) {
  return std::make_shared<const Plan>(foundation.PlanWith(std::move(directives), version));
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

Plan Foundation::PlanWith(Directives directives, uint64_t version) const {
  controls.ApplyTo(directives, survey->pops());
  directives.seats = seats;
  return {survey, std::move(directives), version};
}

absl::Status Publisher::Resume(
    absl::FunctionRef<absl::StatusOr<std::pair<Foundation, uint64_t>>()> read) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(auto stored, read());
  Directives directives;
  RETURN_IF_ERROR(store_.Read([&](Database& db) {
    RETURN_IF_ERROR(ReadStateId(db));
    return LoadZone(db, {}, directives);
  }));
  board_.Post(MakePlan(stored.first, std::move(directives), stored.second), std::nullopt);
  foundation_.Set(std::make_shared<const Foundation>(std::move(stored.first)));
  return absl::OkStatus();
}

absl::Status Publisher::ReadStateId(Database& db) {
  ASSIGN_OR_RETURN(std::string id, StateId(db));
  state_id_.Set(std::make_shared<const std::string>(std::move(id)));
  return absl::OkStatus();
}

absl::Status Publisher::CatchUp(Database& db, const Foundation& foundation) {
  if (!store_.shared()) return absl::OkStatus();
  const std::shared_ptr<const Plan> before = board_.current();
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> found, NewestVersion(db));
  const VersionEntry newest = found.value_or(VersionEntry());
  if (!foundation.IsThatOf(newest) || newest.version < before->version())
    return absl::AbortedError("other replicas keep changing the plan: try again");
  if (newest.version == before->version()) return absl::OkStatus();

  ASSIGN_OR_RETURN(Changes changes, ChangesBetween(db, before->version(), newest.version));
  if (before->version() == 0) changes = {{Zone()}};
  Directives directives = before->directives();
  for (const Zone& zone : changes.zones) RETURN_IF_ERROR(LoadZone(db, zone, directives));
  if (!changes.entries) RETURN_IF_ERROR(ReadStateId(db));
  if (foundation_.Get()->IsThatOf(newest)) {
    board_.Post(std::make_shared<const Plan>(before->With(std::move(directives), newest.version)),
                std::move(changes.entries));
  } else {
    foundation_.Set(std::make_shared<const Foundation>(foundation));
    board_.Post(MakePlan(foundation, std::move(directives), newest.version),
                std::move(changes.entries));
  }
  return absl::OkStatus();
}

// The database has lost versions that edges may hold, as when it is restored by its own tools.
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
  const absl::MutexLock turn(&syncing_);
  Foundation next = *foundation();
  return RetryRaces([&]() -> absl::Status {
    const uint64_t ours = plan()->version();
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> found, store_.Read(NewestVersion));
    const VersionEntry newest = found.value_or(VersionEntry());
    if (newest.version == ours) return absl::OkStatus();
    if (newest.version < ours) {
      RETURN_IF_ERROR(SkipPast(ours));
      return absl::AbortedError("the database keeps losing versions");
    }
    // This may take seconds, so no lock that a hint needs is held yet.
    ASSIGN_OR_RETURN(next, LoadFoundation(store_, newest, next));
    const absl::MutexLock lock(&mutex_);
    return store_.Read(
        [&](Database& db) { return db.Snapshot([&] { return CatchUp(db, next); }); });
  });
}

absl::Status Publisher::Replace(const Foundation& base, Foundation foundation,
                                const std::string& cause,
                                absl::FunctionRef<absl::Status(Database&)> also) {
  const std::shared_ptr<const Plan> before = board_.current();
  const std::shared_ptr<const Plan> draft = MakePlan(foundation, before->directives(), 0);
  PlanDiff diff = Diff(*before, *draft, kMaxMovesPerVersion);
  std::vector<MoveEntry> moves = MoveEntries(diff, *draft, cause);

  const absl::MutexLock lock(&mutex_);
  std::shared_ptr<const Plan> plan;
  RETURN_IF_ERROR(store_.Write([&](Database& db) {
    RETURN_IF_ERROR(CatchUp(db, base));
    // Customers may have edited since the draft. Their edits are kept, and their entries sent
    // again.
    const PlanBoard::Update meanwhile = board_.Since(before->version());
    const std::vector<OriginId> edited =
        meanwhile.changed ? *meanwhile.changed : meanwhile.plan->Entries();
    diff.changed.insert(diff.changed.end(), edited.begin(), edited.end());
    plan = MakePlan(foundation, meanwhile.plan->directives(), meanwhile.plan->version() + 1);

    const SurveyDigests& digests = foundation.digests;
    for (const std::string& digest : {digests.fleet, digests.ranges, digests.aggregate,
                                      digests.seats, foundation.controls_digest})
      RETURN_IF_ERROR(CheckBlob(db, digest));
    RETURN_IF_ERROR(also(db));
    return Record(db, plan->version(), foundation, cause, std::move(moves), std::nullopt,
                  diff.changed);
  }));
  foundation_.Set(std::make_shared<const Foundation>(std::move(foundation)));
  Post(std::move(plan), std::move(diff), cause);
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
    RETURN_IF_ERROR(CatchUp(db, *foundation()));
    const std::shared_ptr<const Plan> before = board_.current();
    ASSIGN_OR_RETURN(std::vector<OriginId> affected, edit(db, *before));
    if (affected.empty()) return absl::OkStatus();
    Directives directives = before->directives();
    RETURN_IF_ERROR(LoadZone(db, zone, directives));
    // A hint on an address, or a switch, reaches the zone's named origins too.
    if (!std::ranges::all_of(affected, &OriginId::named)) {
      std::ranges::copy(directives.origins.IdsIn(zone), std::back_inserter(affected));
    }
    SortAndDeduplicate(affected);
    plan = std::make_shared<const Plan>(before->With(std::move(directives), before->version() + 1));
    diff.moves = MovesAmong(affected, *before, *plan, kMaxMovesPerVersion);
    // An edit with no effect today may have one under a survey that is being drafted.
    diff.changed = std::move(affected);
    return Record(db, plan->version(), *foundation(), cause, MoveEntries(diff, *plan, cause), zone,
                  diff.changed);
  }));
  if (plan != nullptr) Post(std::move(plan), std::move(diff), cause);
  return absl::OkStatus();
}

absl::Status Publisher::Record(Database& db, uint64_t version, const Foundation& foundation,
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
  return AddVersion(db, {version, now, cause, foundation.digests, foundation.controls_digest});
}

void Publisher::Post(std::shared_ptr<const Plan> plan, PlanDiff diff, const std::string& cause) {
  const uint64_t version = plan->version();
  board_.Post(std::move(plan), std::move(diff.changed));
  metrics_.CountMoves(diff.moves.size());
  Log(Level::kInfo, "plan.published",
      {{"version", version}, {"cause", cause}, {"moves", diff.moves.size()}});
}

}  // namespace uptier
