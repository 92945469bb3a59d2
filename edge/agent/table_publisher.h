// Keeps the table, which the caches' modules read, in step with the plan. An update costs what it
// changes. The table is kept whether or not a cache has a module yet, so one can be loaded at any
// time.

#pragma once

#include <string>

#include "absl/synchronization/mutex.h"
#include "base/latest.h"
#include "base/os/clock.h"
#include "base/warnings.h"
#include "edge/held_plan.h"
#include "edge/table/table_writer.h"
#include "model/address_guard.h"

namespace uptier::edge {

// Thread-safe.
class TablePublisher {
 public:
  // What the files hold.
  struct Published {
    uint64_t version = 0;
    std::string state_id;
    absl::Status error;  // Why they do not hold the newest plan, if they do not.
  };

  TablePublisher(std::string folder, std::string node, const Clock& clock = Clock::Real())
      : folder_(std::move(folder)), node_(std::move(node)), clock_(clock), files_(folder_) {}

  // Goes on from the table that is in the folder, unless `saved` is newer. Returns whether the
  // table has all that `saved` has, and so can take the updates that follow it. If not, it needs a
  // snapshot.
  bool Resume(const HeldPlan& saved, Warnings& warnings);

  // Publishes `plan`, which `changes` have just been applied to.
  void Apply(const HeldPlan& plan, const v1::WatchResponse& changes, Warnings& warnings);

  // Writes the files again if they were damaged or deleted, or if the last write failed.
  void Repair();

  Published published() const;

 private:
  // `history` is the table before the update: `image_` itself, unless a snapshot replaces that.
  void PutFleet(const v1::Fleet& fleet, const table::TableImage& history, Warnings& warnings)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // The sites of a HeldPlan lack the entries of their purge logs.
  void PutSite(const v1::Site& site, bool has_entries, const table::TableImage& history,
               Warnings& warnings) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Write() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string folder_;
  const std::string node_;
  const Clock& clock_;

  absl::Mutex mutex_;
  table::TableImage image_ ABSL_GUARDED_BY(mutex_);
  table::TableFiles files_ ABSL_GUARDED_BY(mutex_);
  // The address rules that the sites' servers were checked against, serialised and as a guard.
  std::string address_rules_ ABSL_GUARDED_BY(mutex_);
  AddressGuard guard_ ABSL_GUARDED_BY(mutex_);
  Latest<const Published> published_;
};

}  // namespace uptier::edge
