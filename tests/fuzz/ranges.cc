// Range files of every vendor, and geofeeds.

#include "ipranges/feeds/feed.h"
#include "ipranges/feeds/merge.h"
#include "tests/fuzz/fuzz.h"

namespace uptier::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Warnings warnings;
  const absl::StatusOr<Feed> feed = ReadFeed(Stream({data, size}), "", warnings);
  if (!feed.ok()) return 0;
  const RangeTable table = MergeFeeds(Catalogue(), {&*feed, 1}, warnings);
  for (const Range& range : table.ranges()) {
    for (const IpAddress address : {range.prefix.first(), range.prefix.last()}) {
      const Range* found = table.Find(address);
      Require(found != nullptr && found->prefix.Contains(address) &&
              range.prefix.Contains(found->prefix.first()) &&
              range.prefix.Contains(found->prefix.last()));
    }
  }
  return 0;
}

}  // namespace uptier::fuzz
