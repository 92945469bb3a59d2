// The *drift* is how the service differs from a manifest: the changes that applying it would make.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/manifest/live_entries.h"
#include "service/manifest/manifest.h"

namespace uptier {

// An addition has no `before`, and a deletion no `after`.
struct EntryChange {
  std::optional<ManifestEntry> before;
  std::optional<ManifestEntry> after;

  const ManifestEntry& entry() const { return after ? *after : *before; }
};

struct Drift {
  static constexpr size_t kMostUnlistedNamed = 10;

  std::vector<EntryChange> changes;  // Sorted by key.
  // Without pruning: how many entries it would delete, and the first few of them.
  size_t unlisted_count = 0;
  std::vector<std::string> unlisted;
};

// Returns the drift, or the faults of the entries that are repeated, are out of scope, change what
// has another owner, or are about an origin or a node that would not exist. An entry that is
// already in force is no change, so whatever is exported can be applied again.
absl::StatusOr<Drift> FindDrift(const Manifest& manifest, const LiveEntries& live, bool prune);

}  // namespace uptier
