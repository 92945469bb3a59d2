#include "service/planning/plan_changes.h"

#include <algorithm>
#include <iterator>

#include "report/move_text.h"
#include "service/planning/regions_in_use.h"

namespace uptier {

std::vector<MoveEntry> MoveEntries(std::span<const Move> moves, const Plan& after) {
  std::vector<MoveEntry> entries;
  entries.reserve(moves.size());
  for (const Move& move : moves) {
    entries.push_back({.zone = move.origin.zone.name(),
                       .ip = move.region.empty() ? move.origin.name() : "",
                       .region = move.region,
                       .from = Describe(move.from),
                       .to = Describe(move.to),
                       .reason = WhyMoved(move, after)});
  }
  return entries;
}

PlanChanges::PlanChanges(const std::vector<OriginId>& entries) : size_(entries.size()) {
  std::ranges::partition_copy(entries, std::back_inserter(named_.changed),
                              std::back_inserter(addresses_.changed), &OriginId::named);
}

PlanChanges::PlanChanges(const std::vector<OriginId>& entries,
                         const std::shared_ptr<const Plan>& before,
                         const std::shared_ptr<const Plan>& after)
    : PlanChanges(entries) {
  compares_ = true;
  named_.before = before;
  named_.after = after;
  if (entries.empty() && after->HasTheRulesOf(*before)) return;
  addresses_.before = before;
  addresses_.after = after;
}

void PlanChanges::Compare(Entries& entries) {
  if (entries.after == nullptr) return;
  const auto compare = &entries == &named_ ? DiffNamedOrigins : DiffAddresses;
  PlanDiff diff = compare(*entries.before, *entries.after, kMaxMovesPerVersion);
  size_ += diff.changed.size();
  std::ranges::move(diff.changed, std::back_inserter(entries.changed));
  entries.moves = MoveEntries(diff.moves, *entries.after);
  if (&entries == &addresses_)
    entries.regions_in_use = RegionsInUse(*entries.before, *entries.after);
  entries.before = entries.after = nullptr;
}

bool PlanChanges::AppendTo(std::vector<OriginId>& changed, Part part) {
  Entries& entries = EntriesOf(part);
  const absl::MutexLock lock(&entries.mutex);
  Compare(entries);
  changed.insert(changed.end(), entries.changed.begin(), entries.changed.end());
  return !entries.abandoned;
}

std::vector<MoveEntry> PlanChanges::TakeMoves() {
  std::vector<MoveEntry> moves;
  std::set<std::string> in_use;
  for (Entries* entries : {&named_, &addresses_}) {
    const absl::MutexLock lock(&entries->mutex);
    Compare(*entries);
    std::ranges::move(std::exchange(entries->moves, {}), std::back_inserter(moves));
    in_use.merge(entries->regions_in_use);
  }
  std::erase_if(moves, [&](const MoveEntry& move) {
    return !move.region.empty() && !in_use.contains(move.region);
  });
  moves.resize(std::min(moves.size(), kMaxMovesPerVersion));
  return moves;
}

void PlanChanges::Abandon() {
  for (Entries* entries : {&named_, &addresses_}) {
    const absl::MutexLock lock(&entries->mutex);
    entries->abandoned |= entries->after != nullptr;
    entries->before = entries->after = nullptr;
  }
}

}  // namespace uptier
