// Writes and unpacks backups.
//
// A backup is one SQLite file: a copy of the state database, with one more table that holds the
// contents of every other file that the service needs. The format cannot hold a symbolic or hard
// link. Format 2 has a checksum of all the tables, and format 1 only of the files.

#pragma once

#include <cstdint>
#include <string>

#include "service/config/config.h"
#include "store/store.h"

namespace uptier {

// Stores the configuration that the service runs with, flags included, for backups to use.
absl::Status RecordConfig(Database& db, Config config);

// Writes a consistent copy of a SQLite or PostgreSQL database to a new SQLite file.
absl::Status CopyToFile(Database& live, const Path& file);

// Writes a backup of `state` to `file`, which works while the service runs. The file is readable by
// its owner only, and appears whole or not at all. It replaces only an earlier backup or an empty
// file, and only once the service's files load and `check` has passed the draft.
absl::Status WriteBackup(const StateFolder& state, const Path& file, absl::Time now,
                         absl::FunctionRef<absl::Status(const Path& draft)> check);

// Checks the backup `file`, and unpacks it into the empty `folder` as a state folder. The
// configuration is then at ConfigFileIn(folder), and names nothing outside the folder.
absl::Status UnpackBackup(const Path& file, const StateFolder& folder);

inline Path ConfigFileIn(const StateFolder& folder) {
  return folder.restored_config() / "uptier.toml";
}

}  // namespace uptier
