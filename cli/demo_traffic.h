// The synthetic traffic of `uptier demo`.

#pragma once

#include "store/sql/database.h"

namespace uptier {

// Stores a week of made-up reports for the demo's hostnames, marked as synthetic. Some hours before
// `now`, one zone is cut over and its figures improve.
absl::Status AddDemoTraffic(Database& db, absl::Time now);

}  // namespace uptier
