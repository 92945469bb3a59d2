// Takes the nodes' reports of traffic into the journal of store/traffic_journal.h.

#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "absl/synchronization/mutex.h"
#include "service/telemetry/metrics.h"
#include "store/store.h"

namespace uptier {

struct CheckedBatch;

// A batch and its number are committed together before the batch is acknowledged, so it counts once
// whichever replica gets it, and however often. Reports that arrive together share a transaction.
// Only one such transaction is ever in the store's queue, so another writer waits for one at most.
//
// Thread-safe.
class TrafficJournal {
 public:
  struct BatchId {
    std::string node;
    std::string series;
    int64_t number = 0;
  };

  TrafficJournal(Store& store, Metrics& metrics) : store_(store), metrics_(metrics) {}

  // Stores the batch, and returns true, or returns false if it had been stored before. Returns
  // ResourceExhausted if too many reports wait, either for the database or to be rolled up.
  absl::StatusOr<bool> Append(const BatchId& id, const CheckedBatch& checked);

 private:
  struct Waiting {
    const BatchId& id;
    absl::Time received;
    std::string entry;
    // Both are guarded by `commit_mutex_`.
    bool done = false;
    absl::StatusOr<bool> is_new = false;
  };

  absl::StatusOr<bool> Commit(Waiting& own);
  void CommitOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);

  Store& store_;
  Metrics& metrics_;
  absl::Mutex commit_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  absl::Mutex mutex_;
  std::deque<Waiting*> waiting_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
