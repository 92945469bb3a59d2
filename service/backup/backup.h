// Backups.
//
// A backup is one SQLite file: a copy of the state database, with one more table that holds the
// contents of every other file that the service needs. It has no way to hold a link.

#pragma once

#include <cstdint>
#include <string>

#include "service/config/config.h"
#include "store/store.h"

namespace uptier {

// Notes the configuration that the service runs with, flags included, for backups to find.
absl::Status RecordConfig(Database& db, Config config);

// Writes a consistent copy of either kind of database to a new SQLite file.
absl::Status CopyToFile(Database& live, const Path& file);

// Works while the service runs. The file is readable by its owner only, and appears whole or not at
// all. It replaces only an earlier backup, and only once the service's files load and `check` has
// passed the draft.
absl::Status WriteBackup(const StateFolder& state, const Path& file, absl::Time now,
                         absl::FunctionRef<absl::Status(const Path& draft)> check);

// Checks `file`, and makes a state folder of it in the empty `folder`. Its configuration is then at
// ConfigFileIn(folder), and names nothing outside the folder.
absl::Status UnpackBackup(const Path& file, const StateFolder& folder);

inline Path ConfigFileIn(const StateFolder& folder) {
  return folder.restored_config() / "uptier.toml";
}

}  // namespace uptier
