// Brings one feed's copy up to date.

#pragma once

#include "ipranges/fetch/download.h"
#include "ipranges/fetch/folder.h"
#include "ipranges/fetch/source.h"

namespace uptier {

// A vendor that serves an older version for this long has rolled back on purpose.
inline constexpr absl::Duration kOlderVersionPatience = absl::Hours(24);

// Tries each mirror in turn, and returns whether the copy changed. The last good copy stays unless
// the new one parses and is neither older nor much smaller. `force` accepts an older or smaller
// one. An error says what went wrong at each mirror and what would help, and is kept in the feed's
// state.
absl::StatusOr<bool> RefreshFeed(const FeedSource& source, const FeedFolder& folder, bool force,
                                 FetchContext& context);

}  // namespace uptier
