// The schema of the state database, and the migrations that bring an older database up to date.

#pragma once

#include <span>

#include "store/sql/database.h"

namespace uptier {

// Returns the migration scripts. Element N takes a database from schema version N to N + 1. A
// released element never changes.
std::span<const char* const> Migrations();

// Brings `db` to the newest schema version in one transaction. An existing SQLite file is first
// copied to "NAME.before-vN". A database from a newer release or from another program is refused
// and left untouched.
absl::Status Migrate(Database& db, std::span<const char* const> migrations = Migrations());

// Replaces the contents of every table in `to` that a backup holds with those in `from`. Both
// databases must have the newest schema, and the caller opens their transactions.
absl::Status CopyState(Database& from, Database& to);

// Empties the traffic tables, which a backup does not hold. `db` may have an older schema.
absl::Status EraseTraffic(Database& db);

}  // namespace uptier
