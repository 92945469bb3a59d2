// The state database's tables, and how an older database gets them.

#pragma once

#include <span>

#include "store/sql/database.h"

namespace uptier {

// Element N takes a database from schema version N to N + 1. A released element never changes.
std::span<const char* const> Migrations();

// Brings `db` to the newest version in one transaction. An existing SQLite file is first copied to
// "NAME.before-vN". One from a newer release, or from another program, is refused untouched.
absl::Status Migrate(Database& db, std::span<const char* const> migrations = Migrations());

// Replaces all that a backup holds. Both have the newest schema, and the caller opens the
// transactions.
absl::Status CopyState(Database& from, Database& to);

}  // namespace uptier
