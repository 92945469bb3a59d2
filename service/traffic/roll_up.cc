#include "service/traffic/roll_up.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/traffic/counts.h"
#include "service/traffic/resolution.h"
#include "store/origins.h"
#include "store/traffic.h"
#include "store/traffic_journal.h"

namespace uptier {
namespace {

// Bounds the memory of one run.
constexpr int64_t kJournalBytesPerRun = int64_t{16} << 20;
constexpr size_t kRollUpsPerTransaction = 100;

using Batches = std::vector<const stored::TrafficBatch*>;

// What the journal adds to one roll-up.
struct Addition {
  uint64_t requests = 0;
  std::vector<std::pair<const stored::TrafficBatch*, const stored::TrafficCell*>> cells;
};

using Additions = std::map<TrafficScope, Addition>;

// A batch names the zones that had its hostnames when it arrived. If a hostname was deleted between
// the counting and the arrival, that zone may be a new owner, so the counts go to the fleet alone.
absl::Status DisownDeletedHostnames(Store& store, stored::TrafficJournalEntry& journal) {
  int64_t earliest = INT64_MAX;
  for (const stored::TrafficBatch& batch : journal.batches())
    earliest = std::min(earliest, batch.time());
  ASSIGN_OR_RETURN(const auto retired, store.Read([&](Database& db) {
    return HostnamesRetiredSince(db, absl::FromUnixMicros(earliest));
  }));
  for (stored::TrafficBatch& batch : *journal.mutable_batches()) {
    for (stored::TrafficCell& cell : *batch.mutable_cells()) {
      const auto found = retired.find(cell.hostname());
      if (found == retired.end()) continue;
      const int64_t deleted = absl::ToUnixMicros(found->second);
      if (batch.time() < deleted && deleted <= batch.received()) cell.clear_zone();
    }
  }
  return absl::OkStatus();
}

Additions AdditionsAt(TrafficScope::Level level, const Batches& batches) {
  absl::flat_hash_map<std::pair<string_view, string_view>, Addition> by_name;
  // The fleet gets a roll-up even from an empty report, which tells no traffic from no reports.
  if (level == TrafficScope::kFleet) by_name[{"", ""}] = {};
  for (const stored::TrafficBatch* batch : batches) {
    for (const stored::TrafficCell& cell : batch->cells()) {
      if (level != TrafficScope::kFleet && cell.zone().empty()) continue;
      Addition& addition =
          by_name[{level >= TrafficScope::kZone ? cell.zone() : string_view(),
                   level >= TrafficScope::kHostname ? cell.hostname() : string_view()}];
      addition.requests += CountOf(cell, TrafficCounter::kRequests);
      addition.cells.emplace_back(batch, &cell);
    }
  }
  Additions additions;
  for (auto& [name, addition] : by_name)
    additions[{std::string(name.first), std::string(name.second)}] = std::move(addition);
  return additions;
}

// Returns the scopes of `additions` that are `present`, and the busiest others up to `most` in all.
std::vector<TrafficScope> ScopesWithRoom(const Additions& additions,
                                         const std::set<TrafficScope>& present, size_t most) {
  std::vector<TrafficScope> scopes;
  std::vector<const Additions::value_type*> others;
  for (const auto& entry : additions) {
    if (present.contains(entry.first)) {
      scopes.push_back(entry.first);
    } else {
      others.push_back(&entry);
    }
  }
  std::ranges::stable_sort(others, std::greater(),
                           [](const auto* entry) { return entry->second.requests; });
  others.resize(std::min(others.size(), most - std::min(most, present.size())));
  for (const auto* entry : others) scopes.push_back(entry->first);
  return scopes;
}

// Returns the roll-up `data` with `addition`, and with the bytes between PoPs of `links`.
std::string WithAddition(const std::string& data, const Addition& addition, const Batches& links) {
  stored::TrafficRollUp roll_up;
  if (!roll_up.ParseFromString(data)) roll_up.Clear();
  absl::flat_hash_map<std::pair<string_view, bool>, stored::TrafficCell*> cells;
  for (stored::TrafficCell& cell : *roll_up.mutable_cells())
    cells[{cell.pop(), cell.on_parents()}] = &cell;
  const auto cell_of = [&](const std::string& pop, bool on_parents) -> stored::TrafficCell& {
    stored::TrafficCell*& cell = cells[{pop, on_parents}];
    if (cell == nullptr) {
      cell = roll_up.add_cells();
      cell->set_pop(pop);
      cell->set_on_parents(on_parents);
    }
    return *cell;
  };
  for (const auto& [batch, cell] : addition.cells)
    AddCounters(*cell, cell_of(batch->pop(), cell->on_parents()));
  for (const stored::TrafficBatch* batch : links) {
    for (const auto& [peer, bytes] : batch->bytes_from())
      (*cell_of(batch->pop(), false).mutable_bytes_from())[peer] += bytes;
  }
  return roll_up.SerializeAsString();
}

// Adds the claimed part of the journal to the roll-ups.
class RollUpRun {
 public:
  RollUpRun(Store& store, int64_t claimed, const absl::Notification& stop)
      : store_(store), claimed_(claimed), stop_(stop) {}

  absl::Status AddToBucket(const TrafficBucket& bucket, size_t most_scopes,
                           const Batches& batches) {
    // The fleet is last, so that whoever sees a report in its figures also sees it in a zone's.
    for (const TrafficScope::Level level :
         {TrafficScope::kHostname, TrafficScope::kZone, TrafficScope::kFleet}) {
      const Additions additions = AdditionsAt(level, batches);
      ASSIGN_OR_RETURN(const std::set<TrafficScope> present,
                       store_.Read([&](Database& db) { return ListScopes(db, bucket, level); }));
      const std::vector<TrafficScope> scopes = ScopesWithRoom(additions, present, most_scopes);
      if (scopes.size() < additions.size())
        RETURN_IF_ERROR(Write([&](Database& db) { return MarkOverflow(db, bucket, level); }));
      for (size_t first = 0; first < scopes.size(); first += kRollUpsPerTransaction) {
        RETURN_IF_ERROR(
            AddToRollUps(bucket, absl::MakeSpan(scopes).subspan(first, kRollUpsPerTransaction),
                         additions, level == TrafficScope::kFleet ? batches : Batches()));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Finish() {
    return Write([&](Database& db) { return ReleaseJournal(db, claimed_); });
  }

 private:
  absl::Status AddToRollUps(const TrafficBucket& bucket, absl::Span<const TrafficScope> scopes,
                            const Additions& additions, const Batches& links) {
    ASSIGN_OR_RETURN(RollUps stored,
                     store_.Read([&](Database& db) { return GetRollUps(db, bucket, scopes); }));
    RollUps changed;
    for (const TrafficScope& scope : scopes) {
      if (const RollUp& old = stored[scope]; old.summed < claimed_)
        changed[scope] = {claimed_, WithAddition(old.data, additions.at(scope), links)};
    }
    if (changed.empty()) return absl::OkStatus();
    return Write([&](Database& db) { return PutRollUps(db, bucket, changed); });
  }

  absl::Status Write(absl::FunctionRef<absl::Status(Database&)> work) {
    if (stop_.HasBeenNotified()) return absl::CancelledError();
    return store_.Write([&](Database& db) {
      RETURN_IF_ERROR(store_.CheckFence(db));
      return work(db);
    });
  }

  Store& store_;
  const int64_t claimed_;
  const absl::Notification& stop_;
};

}  // namespace

absl::StatusOr<bool> RollUpTraffic(Store& store, absl::Time now, const absl::Notification& stop,
                                   absl::FunctionRef<void(const stored::TrafficBatch&)> on_batch) {
  ASSIGN_OR_RETURN(JournalOffsets offsets, store.Read(ReadJournalOffsets));
  if (offsets.appended == offsets.summed) return false;
  ASSIGN_OR_RETURN(offsets, store.WriteAndGet([](Database& db) {
    return ClaimJournal(db, kJournalBytesPerRun);
  }));
  ASSIGN_OR_RETURN(const std::string data,
                   store.Read([&](Database& db) { return ReadJournal(db, offsets.claimed); }));
  RollUpRun run(store, offsets.claimed, stop);
  google::protobuf::Arena arena;
  auto& journal = *google::protobuf::Arena::CreateMessage<stored::TrafficJournalEntry>(&arena);
  if (!journal.ParseFromString(data)) {
    RETURN_IF_ERROR(run.Finish());  // Otherwise no later report could be counted.
    return absl::DataLossError("a damaged part of the journal of traffic was dropped");
  }
  RETURN_IF_ERROR(DisownDeletedHostnames(store, journal));

  absl::Status status;
  for (const TrafficResolution& resolution : kTrafficResolutions) {
    std::map<absl::Time, Batches> by_start;
    for (const stored::TrafficBatch& batch : journal.batches())
      by_start[resolution.BucketAt(absl::FromUnixMicros(batch.time())).start].push_back(&batch);
    for (const auto& [start, batches] : by_start) {
      if (status.ok() && start >= resolution.OldestBucket(now).start)
        status = run.AddToBucket({resolution.step, start}, resolution.most_scopes, batches);
    }
  }
  if (status.ok()) status = run.Finish();
  if (absl::IsCancelled(status)) return false;
  RETURN_IF_ERROR(status);
  std::ranges::for_each(journal.batches(), on_batch);
  return offsets.claimed < offsets.appended;
}

absl::Status PruneTraffic(Store& store, absl::Time now, const absl::Notification& stop) {
  for (const TrafficResolution& resolution : kTrafficResolutions) {
    for (bool more = true; more && !stop.HasBeenNotified();) {
      ASSIGN_OR_RETURN(more, store.WriteAndGet([&](Database& db) {
        return DeleteRollUpsBefore(db, resolution.OldestBucket(now), kRollUpsPerTransaction);
      }));
    }
  }
  return store.Write([&](Database& db) {
    return PruneBatchNumbers(db, kTrafficResolutions.back().OldestBucket(now).start);
  });
}

}  // namespace uptier
