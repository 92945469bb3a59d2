// The tables of named origins: the registered ones, the hostnames that have been retired, and a
// copy of the origins file. The entries of an origin's purge log are not read or written here: see
// purges.h.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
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

// How long a deleted origin is kept whole, so that it can return with its cache.
inline constexpr absl::Duration kDeletedOriginsKept = absl::Hours(24);

struct DeletedOrigin {
  NamedOrigin origin;
  std::string hinted_region;  // The hint that is to return with it, if any.
};

// Deletes the origin. Its hostname and generation are remembered, since caches may still hold its
// content, and the rest for kDeletedOriginsKept. Its purge log is emptied by raising the horizon.
absl::Status RetireOrigin(Database& db, const DeletedOrigin& deleted, absl::Time now);

// Forgets the deleted origin that had this hostname. Returns it if it is still kept at `now`.
absl::StatusOr<std::optional<DeletedOrigin>> TakeDeletedOrigin(Database& db, string_view hostname,
                                                               absl::Time now);

// Returns a generation above any that the hostname had when it was retired, or 0 if it never was.
absl::StatusOr<int64_t> GenerationAfterRetiring(Database& db, string_view hostname);

// Returns the hostnames that were last retired at or after `since`, each with that time.
absl::StatusOr<std::map<std::string, absl::Time>> HostnamesRetiredSince(Database& db,
                                                                        absl::Time since);

// Returns the origins that the origins file had when it was last read.
absl::StatusOr<std::vector<NamedOrigin>> ListFileOrigins(Database& db);

// Updates one hostname in the stored copy of the origins file. A null registration removes it.
absl::Status SetFileOrigin(Database& db, string_view hostname,
                           const Registration* registration_or_null);

}  // namespace uptier
