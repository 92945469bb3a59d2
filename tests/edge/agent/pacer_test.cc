#include "edge/agent/pacer.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(ReloadPacer, StaggersNodesWithUpperTiersFirst) {
  std::set<absl::Time> edges;
  std::set<absl::Time> upper_tiers;
  for (int i = 0; i < 20; ++i) {
    const ReloadPacer pacer(absl::Seconds(15), absl::Seconds(10), absl::StrCat("fra-", i));
    edges.insert(pacer.Due({.zones = {{"shop", true}}}, absl::UnixEpoch()));
    upper_tiers.insert(
        pacer.Due({.upper_tier = true, .zones = {{"shop", true}}}, absl::UnixEpoch()));
  }
  EXPECT_GE(edges.size(), 18);
  EXPECT_LT(*upper_tiers.rbegin(), *edges.begin());
  EXPECT_LE(*edges.rbegin(), absl::FromUnixSeconds(10));
}

TEST(Change, TellsANewRouteFromNewContentAndFromANewFleet) {
  const View before = {.sites = {{"a.example", "route"},
                                 {"b.example", "purge"},
                                 {"c.example", "same"},
                                 {"d.example", "gone"}}};
  EXPECT_TRUE(Change::Between(before, before).empty());
  View after = before;
  after.sites[0].hops = {"sin"};
  after.sites[1].purges.all = 1;
  after.sites.pop_back();
  EXPECT_THAT(Change::Between(before, after).zones,
              ElementsAre(Pair("gone", true), Pair("purge", true), Pair("route", false)));
  EXPECT_FALSE(Change::Between(before, after).fleet);
  after.overrides_fingerprint = 1;
  EXPECT_TRUE(Change::Between(before, after).fleet);
}

}  // namespace
}  // namespace uptier::edge
