#include "service/planning/move_recorder.h"

#include "base/os/log.h"

namespace uptier {
namespace {

// Few enough that a drain which waits for the transaction does not notice.
constexpr size_t kMovesPerTransaction = 500;

}  // namespace

void MoveRecorder::Add(std::shared_ptr<PlanChanges> changes, std::optional<VersionEntry> version) {
  const absl::MutexLock lock(&mutex_);
  waiting_.push_back({std::move(changes), std::move(version)});
}

bool MoveRecorder::RecordOne() {
  const absl::MutexLock in_order(&recording_);
  absl::ReleasableMutexLock lock(&mutex_);
  if (waiting_.empty()) return false;
  const bool too_many = waiting_.size() > kMostWaiting;
  const Waiting next = std::move(waiting_.front());
  waiting_.pop_front();
  lock.Release();

  if (too_many) next.changes->Abandon();
  std::vector<MoveEntry> moves = next.changes->TakeMoves();
  if (!next.version) return true;
  Attribute(*next.version, moves);
  absl::Status status;
  for (size_t first = 0; status.ok() && first < moves.size(); first += kMovesPerTransaction) {
    status = store_.Write([&](Database& db) {
      return AddMoves(db, absl::MakeSpan(moves).subspan(first, kMovesPerTransaction));
    });
  }
  if (too_many)
    status = absl::ResourceExhaustedError("versions come faster than they are compared");
  if (!status.ok()) {
    Log(Level::kWarning, "moves.not_recorded",
        {{"version", next.version->version}, {"error", status.message()}});
  }
  Announce(*next.version, moves.size());
  return true;
}

void MoveRecorder::RecordAll() {
  while (RecordOne()) {
  }
}

void MoveRecorder::Attribute(const VersionEntry& version, std::span<MoveEntry> moves) {
  for (MoveEntry& move : moves) {
    move.time = version.time;
    move.version = version.version;
    move.reason = absl::StrCat(version.cause, "; ", move.reason);
  }
}

void MoveRecorder::Announce(const VersionEntry& version, size_t moves) {
  metrics_.CountMoves(moves);
  Log(Level::kInfo, "plan.published",
      {{"version", version.version}, {"cause", version.cause}, {"moves", moves}});
}

}  // namespace uptier
