// Applies the edits that were made to the hints file or the origins file since it was last read.
//
// A file and the API edit the same stored hints or origins. A row that is new or changed is stored.
// A row that is gone is deleted, unless the API has changed it since. An untouched row is left
// alone, so a restart never undoes what a customer did. Only the leader may call these functions.

#pragma once

#include <span>

#include "base/net/resolver.h"
#include "service/planning/publisher.h"

namespace uptier {

absl::Status SyncHintsFile(const Hints& file, Store& store, Publisher& publisher, absl::Time now);
absl::Status SyncOriginsFile(std::span<const Registration> file, const Resolver& resolve,
                             Store& store, Publisher& publisher, absl::Time now);

}  // namespace uptier
