// Merges feeds into one table.

#pragma once

#include <span>

#include "base/warnings.h"
#include "ipranges/catalogue.h"
#include "ipranges/feeds/feed.h"
#include "ipranges/range_table.h"

namespace uptier {

// Returns a table of all the feeds' prefixes. Regions that `catalogue` lacks are added to the
// table's own catalogue. A prefix that two regions claim is skipped with a warning. The order of
// `feeds` does not matter.
RangeTable MergeFeeds(const Catalogue& catalogue, std::span<const Feed> feeds, Warnings& warnings);

}  // namespace uptier
