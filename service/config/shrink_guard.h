// Guards the files that the service follows against a large shrink. A file that was cut short is
// often still valid, and applying it would delete what is missing.
//
// The database keeps the size of each kind of file as it was last applied or accepted.

#pragma once

#include "service/config/setup.h"
#include "store/sql/database.h"

namespace uptier {

// Returns an error if a file of `setup` has lost most of its rows since they were recorded.
absl::Status CheckNotShrunk(Database& db, const Setup& setup);

// Records the sizes of the files, for later checks.
absl::Status RecordFileSizes(Database& db, const Setup& setup);

// Copies the recorded sizes, for a state that replaces another while the files stay.
absl::Status CopyFileSizes(Database& from, Database& to);

// Runs CheckNotShrunk on the setup's state folder, which a service may be using. With `accept`, it
// records the sizes in place of that, and warns of each shrink.
absl::Status CheckOrAcceptShrink(const Setup& setup, bool accept, Warnings& warnings);

}  // namespace uptier
