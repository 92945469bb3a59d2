// The stored named origins.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/named_origin.h"
#include "store/sql/database.h"

namespace uptier {

// With no zone, those of every zone.
absl::StatusOr<std::vector<NamedOrigin>> ListOrigins(Database& db, const Zone& zone);

// Whichever zone has the hostname.
absl::StatusOr<std::optional<NamedOrigin>> FindOrigin(Database& db, string_view hostname);
absl::StatusOr<int64_t> CountOrigins(Database& db, const Zone& zone);
absl::Status PutOrigin(Database& db, const NamedOrigin& origin);

// The hostname is remembered, since caches may still hold its content.
absl::Status RetireOrigin(Database& db, const NamedOrigin& origin);

// More than any that the hostname had when it was retired, or 0 if it never was.
absl::StatusOr<int64_t> GenerationAfterRetiring(Database& db, string_view hostname);

// The origins file as it was last read.
absl::StatusOr<std::vector<NamedOrigin>> ListFileOrigins(Database& db);
absl::Status SetFileOrigin(Database& db, string_view hostname,
                           const Registration* registration_or_null);

}  // namespace uptier
