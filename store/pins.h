// The pins table, which is a log of the pins of origins: a row says which pin an origin has from
// one version on. A pin thus costs one row, and a rollback can find the pins of any version that is
// kept.

#pragma once

#include <cstdint>
#include <vector>

#include "engine/plan/pins.h"
#include "store/sql/database.h"

namespace uptier {

// Records that the origin has `pin` from `version` on. An empty pin removes the origin's.
absl::Status SetPin(Database& db, const OriginId& origin, const NamedPin& pin, uint64_t version);

// Records that `after` replaces `before` from `version` on. Returns the origins whose pins differ.
absl::StatusOr<std::vector<OriginId>> ReplacePins(Database& db, const OriginPins& before,
                                                  const OriginPins& after, uint64_t version);

// Returns the origin's newest pin, which is empty if it has none.
absl::StatusOr<NamedPin> FindPin(Database& db, const OriginId& origin);

// Returns the pins that `version` had.
absl::StatusOr<OriginPins> LoadPins(Database& db, uint64_t version = INT64_MAX);

// Fills the table from the operator state of each stored version, where schema version 3 had them.
absl::Status MigratePins(Database& db);

}  // namespace uptier
