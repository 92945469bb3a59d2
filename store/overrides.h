// Reads the part of a plan's overrides that has tables of its own: the hints, the zone settings,
// the named origins, and the pins of origins.

#pragma once

#include <span>

#include "engine/plan/overrides.h"
#include "store/sql/database.h"

namespace uptier {

// Replaces all of that part in `overrides` with what is stored.
absl::Status LoadOverrides(Database& db, Overrides& overrides);

// Like LoadOverrides, but reads only what an edit has written. EntriesAffectedBy, in
// engine/plan/diff.h, says what `edited` holds.
absl::Status LoadEdited(Database& db, std::span<const OriginId> edited, Overrides& overrides);

}  // namespace uptier
