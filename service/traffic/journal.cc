#include "service/traffic/journal.h"

#include <vector>

#include "service/traffic/counts.h"
#include "store/traffic_journal.h"

namespace uptier {
namespace {

// Each report that waits holds one of the threads that serve calls.
constexpr size_t kMostReportsWaiting = 64;
// Bounds a transaction, so that a drain which waits for it does not notice.
constexpr size_t kJournalBytesPerTransaction = size_t{256} << 10;
constexpr int64_t kMostJournalBytes = int64_t{256} << 20;

Metrics::Traffic TotalsOf(const stored::TrafficBatch& batch) {
  stored::TrafficCell sum;
  for (const stored::TrafficCell& cell : batch.cells()) AddCounters(cell, sum);
  return {.requests = CountOf(sum, TrafficCounter::kRequests),
          .edge_hits = CountOf(sum, TrafficCounter::kEdgeHits),
          .tier_hits = CountOf(sum, TrafficCounter::kTierHits),
          .origin_fetches = CountOf(sum, TrafficCounter::kOriginFetches),
          .errors = CountOf(sum, TrafficCounter::kErrors),
          .fallbacks = CountOf(sum, TrafficCounter::kFallbacks),
          .client_bytes = CountOf(sum, TrafficCounter::kClientBytes),
          .origin_bytes = CountOf(sum, TrafficCounter::kOriginBytes),
          .peer_bytes = CountOf(sum, TrafficCounter::kBytesBetweenPops)};
}

}  // namespace

absl::StatusOr<bool> TrafficJournal::Append(const BatchId& id, const CheckedBatch& checked) {
  stored::TrafficJournalEntry entry;
  *entry.add_batches() = checked.batch;
  Waiting own = {id, absl::FromUnixMicros(checked.batch.received()), entry.SerializeAsString()};
  absl::StatusOr<bool> is_new = Commit(own);
  if (is_new.value_or(false)) {
    metrics_.CountTrafficReport("counted", checked.dropped_rows);
    metrics_.CountTraffic(checked.batch.pop(), TotalsOf(checked.batch));
  } else {
    metrics_.CountTrafficReport(is_new.ok() ? "duplicate" : "refused", 0);
  }
  return is_new;
}

absl::StatusOr<bool> TrafficJournal::Commit(Waiting& own) {
  if (const absl::MutexLock lock(&mutex_); waiting_.size() < kMostReportsWaiting) {
    waiting_.push_back(&own);
  } else {
    return absl::ResourceExhaustedError(
        "too many reports of traffic are waiting for the database: send this one again");
  }
  const absl::MutexLock lock(&commit_mutex_);
  while (!own.done) CommitOldest();
  return own.is_new;
}

void TrafficJournal::CommitOldest() {
  std::vector<Waiting*> group;
  {
    const absl::MutexLock lock(&mutex_);
    for (size_t bytes = 0; !waiting_.empty() && bytes < kJournalBytesPerTransaction;
         waiting_.pop_front()) {
      bytes += group.emplace_back(waiting_.front())->entry.size();
    }
  }
  const absl::Status status = store_.Write([&](Database& db) -> absl::Status {
    ASSIGN_OR_RETURN(const JournalOffsets offsets, ReadJournalOffsets(db));
    if (offsets.appended - offsets.summed > kMostJournalBytes) {
      return absl::ResourceExhaustedError(
          "too many reports of traffic are waiting to be rolled up: send this one again");
    }
    std::string entries;
    for (Waiting* report : group) {
      const BatchId& id = report->id;
      report->is_new = RecordBatchNumber(db, id.node, id.series, id.number, report->received);
      RETURN_IF_ERROR(report->is_new.status());
      if (*report->is_new) entries += report->entry;
    }
    return entries.empty() ? absl::OkStatus() : AppendToJournal(db, entries);
  });
  for (Waiting* report : group) {
    if (!status.ok()) report->is_new = status;
    report->done = true;
  }
}

}  // namespace uptier
