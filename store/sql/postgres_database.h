// The Database driver for PostgreSQL.

#pragma once

#include <memory>
#include <string>

#include "store/sql/database.h"

namespace uptier {

// The server disconnects a writer that stalls for this long, as when its process is paused, so that
// the other writers can go on.
inline constexpr absl::Duration kLongestWriterPause = absl::Seconds(10);

// Returns whether `status` says that a server runs but cannot be written to, as when it is a
// standby.
bool IsTurnedAway(const absl::Status& status);

// Checks the form of a PostgreSQL URL, without connecting.
absl::Status CheckDatabaseUrl(const std::string& url);

// Returns a connection to the database at `url`. The connection is reopened automatically after it
// is lost, but never in the middle of a transaction.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url);

}  // namespace uptier
