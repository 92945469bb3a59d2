// What differs between a plan version and the one before it.
//
// An edit knows what it changed. A drain or a round may change any entry, and comparing a million
// takes seconds, so such a version is published first. Whoever first needs the difference computes
// it, and the others wait for that result.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "engine/plan/diff.h"
#include "store/history.h"

namespace uptier {

inline constexpr size_t kMaxMovesPerVersion = 10'000;

// Returns the history's rows for `moves`, with no time, version or cause yet.
std::vector<MoveEntry> MoveEntries(std::span<const Move> moves, const Plan& after);

// Thread-safe.
class PlanChanges {
 public:
  enum class Part : uint8_t { kNamedOrigins, kAddresses };

  // Makes the changes of an edit, which affected `entries` and no others.
  explicit PlanChanges(const std::vector<OriginId>& entries);

  // Makes the changes that are `entries`, and all that differs between the two plans.
  PlanChanges(const std::vector<OriginId>& entries, const std::shared_ptr<const Plan>& before,
              const std::shared_ptr<const Plan>& after);

  // Appends the part's entries that may differ to `changed`, comparing the plans if nobody has yet.
  // Returns false if that was abandoned.
  bool AppendTo(std::vector<OriginId>& changed, Part part);

  // Finishes the comparison, which lets go of both plans. Returns the moves, once, less those
  // of regions that are not in use.
  std::vector<MoveEntry> TakeMoves();

  // Lets go of both plans without comparing any more of them.
  void Abandon();

  // Returns whether the changes come from a comparison, which says nothing of any version between
  // its two plans.
  bool compares() const { return compares_; }

  // Returns how many entries are held so far. It never waits.
  size_t size() const { return size_; }

 private:
  struct Entries {
    absl::Mutex mutex;
    std::vector<OriginId> changed ABSL_GUARDED_BY(mutex);
    std::vector<MoveEntry> moves ABSL_GUARDED_BY(mutex);
    // Only the addresses' part finds these, so that agents never wait for that.
    std::set<std::string> regions_in_use ABSL_GUARDED_BY(mutex);
    // Both are null once there is nothing left to compare.
    std::shared_ptr<const Plan> before ABSL_GUARDED_BY(mutex);
    std::shared_ptr<const Plan> after ABSL_GUARDED_BY(mutex);
    bool abandoned ABSL_GUARDED_BY(mutex) = false;
  };

  Entries& EntriesOf(Part part) { return part == Part::kNamedOrigins ? named_ : addresses_; }
  void Compare(Entries& entries) ABSL_EXCLUSIVE_LOCKS_REQUIRED(entries.mutex);

  Entries named_;
  Entries addresses_;
  bool compares_ = false;
  std::atomic<size_t> size_;
};

}  // namespace uptier
