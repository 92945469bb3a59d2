// The table that holds the entries of named origins' purge logs. A log's generation and horizon are
// in its origin's record, and its entries are rows here, so that a purge costs the same however
// many are in force.

#pragma once

#include <cstdint>

#include "model/named_origin.h"
#include "store/sql/database.h"

namespace uptier {

// Makes the rows of `before` those of `after`, which is a later state of the same origin.
absl::Status UpdatePurgeRows(Database& db, const NamedOrigin& before, const NamedOrigin& after);

absl::Status DeletePurgeRows(Database& db, string_view hostname);

// Gives `origin`, as read from its record, the entries of its log. Those that `earlier_or_null`
// has, which is an earlier state of the same hostname, are not read again.
absl::Status LoadPurgeRows(Database& db, const NamedOrigin* earlier_or_null, NamedOrigin& origin);

}  // namespace uptier
