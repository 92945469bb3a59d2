// Repeats the main service's purges in a contour's own service.

#pragma once

#include <cstdint>

#include "absl/time/time.h"
#include "model/named_origin.h"

namespace uptier {

// Makes each purge of `theirs` that `ours` has not had yet, for plan `version`. Each gets a new
// serial, since an object that is stamped with one of this service's would miss a lower one. Purges
// that `theirs` no longer lists become a purge of the whole site.
void RepeatPurges(const NamedOrigin& theirs, absl::Time now, uint64_t version, NamedOrigin& ours);

}  // namespace uptier
