// A database on a PostgreSQL server.

#pragma once

#include <memory>
#include <string>

#include "store/sql/database.h"

namespace uptier {

// A writer that stalls for this long, as when its process is paused, is cut off, and the others go
// on.
inline constexpr absl::Duration kLongestWriterPause = absl::Seconds(10);

// Checks the form of a URL, with no network.
absl::Status CheckDatabaseUrl(const std::string& url);

// It connects again by itself after the server has gone, though never in the middle of a
// transaction.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url);

}  // namespace uptier
