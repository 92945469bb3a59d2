// One PoP's copy of the plan, as Watch builds it up, and the file that keeps it.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/files.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier::edge {

struct HeldPlan {
  uint64_t version = 0;  // 0 until there is a plan.
  std::string state_id;

  v1::Fleet fleet;
  std::map<std::string, std::shared_ptr<const v1::Site>> sites;  // By hostname.

  // The address entries, by id. Only what routing needs is kept: the zone, the address and the
  // route.
  absl::flat_hash_map<std::string, v1::Origin> addresses;

  // Returns false if `update` leaves out purges that this plan lacks, so that it cannot be applied.
  bool CanApply(const v1::WatchResponse& update) const;

  // Applies `update`, which must be all the chunks of one update, merged. Returns the address
  // entries that it removed. The entries of purge logs are not kept, since only a table needs them.
  std::vector<v1::Origin> Apply(const v1::WatchResponse& update);

  // Returns the update that turns any plan into this one.
  v1::WatchResponse Snapshot() const;
};

// Returns whether `update` changes nothing but the version. A saved plan need not be written again
// for that, since it can be resumed from its own version.
bool ChangesOnlyTheVersion(const v1::WatchResponse& update);

// Writes `plan` to `path`. The file is the line "uptier-plan 1", a line with the SHA-256 of the
// rest, and Snapshot() in protobuf's binary form. A crash leaves the old file or the new.
absl::Status SavePlan(const HeldPlan& plan, const Path& path);

// Returns the plan that SavePlan wrote, or NotFound if there is no file. A file that is damaged, of
// a later format or for another PoP is an error that says so.
absl::StatusOr<HeldPlan> LoadSavedPlan(const Path& path, string_view pop);

}  // namespace uptier::edge
