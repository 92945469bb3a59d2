#include "ipranges/feeds/merge.h"

#include <string>
#include <utility>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

// Returns the region of one prefix that two feeds claim, if it is the same in either order.
std::string RegionOfBoth(Claim first, Claim second) {
  first.prefix = second.prefix = IpPrefix::Parse("192.0.2.0/24").value();
  Feed feeds[] = {{.claims = {first}}, {.claims = {second}}};
  const auto merged = [&] {
    Warnings warnings;
    const RangeTable table = MergeFeeds(Catalogue(), feeds, warnings);
    const Range* range = table.Find(Ip("192.0.2.1"));
    return std::string(range == nullptr ? "skipped" : table.catalogue().NameOf(range->region));
  };
  const std::string region = merged();
  std::swap(feeds[0], feeds[1]);
  return region == merged() ? region : "depends on the order";
}

TEST(MergeFeeds, AFrontDoorWinsOverARegionAndALocalZoneOverItsParent) {
  EXPECT_EQ(RegionOfBoth({.region = "lab:a"}, {}), "");
  EXPECT_EQ(RegionOfBoth({.region = "lab:a"}, {.region = "lab:z", .parent_region = "lab:a"}),
            "lab:z");
}

TEST(MergeFeeds, SkipsAPrefixOnlyIfItsRegionsDiffer) {
  EXPECT_EQ(RegionOfBoth({.region = "lab:a"}, {.region = "lab:a"}), "lab:a");
  EXPECT_EQ(RegionOfBoth({.region = "lab:a"}, {.region = "lab:b"}), "skipped");
}

}  // namespace
}  // namespace uptier
