// The tables of named origins: the registered ones, the hostnames that have been retired, and a
// copy of the origins file.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/named_origin.h"
#include "store/sql/database.h"

namespace uptier {

// Returns the named origins of `zone`, or of every zone if `zone` is empty.
absl::StatusOr<std::vector<NamedOrigin>> ListOrigins(Database& db, const Zone& zone);

// Returns the origin with this hostname, in whichever zone, or nullopt if there is none.
absl::StatusOr<std::optional<NamedOrigin>> FindOrigin(Database& db, string_view hostname);
absl::StatusOr<int64_t> CountOrigins(Database& db, const Zone& zone);
absl::Status PutOrigin(Database& db, const NamedOrigin& origin);

// Deletes the origin, but remembers its hostname and generation, since caches may still hold its
// content.
absl::Status RetireOrigin(Database& db, const NamedOrigin& origin);

// Returns a generation above any that the hostname had when it was retired, or 0 if it never was.
absl::StatusOr<int64_t> GenerationAfterRetiring(Database& db, string_view hostname);

// Returns the origins that the origins file had when it was last read.
absl::StatusOr<std::vector<NamedOrigin>> ListFileOrigins(Database& db);

// Updates one hostname in the stored copy of the origins file. A null registration removes it.
absl::Status SetFileOrigin(Database& db, string_view hostname,
                           const Registration* registration_or_null);

}  // namespace uptier
