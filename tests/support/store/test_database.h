// The database of a test that runs on both SQLite and PostgreSQL.

#pragma once

#include <string>

namespace uptier {

// Returns the URL of a new, empty schema on the PostgreSQL server that tests/with_postgres.py has
// started. Returns "" if there is no such server, and the test is to use SQLite.
std::string NewTestDatabase();

}  // namespace uptier
