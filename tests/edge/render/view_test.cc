#include "edge/render/view.h"

#include "absl/strings/str_cat.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

TEST(MakeView, TrustsNeitherTheTextNorTheAddressesOfAPlan) {
  HeldPlan plan;
  plan.Apply(FromText(absl::StrCat(
      kFleetText,
      SiteText("good", R"(via: ['GONE', 'SIN'] servers { ip: "192.0.2.1" port: 80 weight: 1 }
          servers { ip: "127.0.0.1" port: 80 weight: 1 }
          servers { ip: "198.51.100.2" port: 80 weight: 1 })"),
      SiteText("a;}", ""), SiteText("b", R"(sni: "b.example; x")"),
      SiteText("c", R"(bypass: "/\"; }")"), SiteText("d", R"(purged_urls { path: "/\n" })"))));
  Warnings warnings;
  const View view = MakeView(plan, "FRA-1", false, warnings);
  ASSERT_EQ(view.sites.size(), 1);
  EXPECT_THAT(view.sites[0].servers, ElementsAre(Backend{Ip("192.0.2.1"), 80}));
  EXPECT_THAT(view.sites[0].hops, ElementsAre("sin"));
  EXPECT_THAT(warnings.Lines(), Contains(HasSubstr("skipped 4 sites")));
  EXPECT_THAT(MakeView(plan, "sin-1", false, warnings).sites[0].hops, IsEmpty())
      << "it is another PoP's";
}

TEST(MakeView, ABypassedNodeGoesStraightToEveryOrigin) {
  Warnings warnings;
  const HeldPlan plan = HeldPlanOf(kFleetText + SiteText("shop", "via: 'SIN'"));
  EXPECT_THAT(MakeView(plan, "fra-1", /*bypassed=*/true, warnings).sites.at(0).hops, IsEmpty());
}

TEST(MakeView, AnUpperTiersOwnPopIsAHopOnlyIfItHasAnotherNodeInUse) {
  HeldPlan plan = HeldPlanOf(kFleetText + SiteText("shop", "via: 'SIN' upper_tier: true"));
  const auto hops = [&] {
    Warnings warnings;
    return MakeView(plan, "fra-1", false, warnings).sites.at(0).hops;
  };
  EXPECT_THAT(hops(), ElementsAre("sin"));
  plan.fleet.mutable_nodes(2)->set_pop("FRA");
  EXPECT_THAT(hops(), ElementsAre("sin", "fra"));
  plan.fleet.mutable_nodes(2)->set_drained(true);
  EXPECT_THAT(hops(), ElementsAre("sin"));
}

TEST(MakeView, WeightsBecomeTheSmallestWholeNumbers) {
  const View view = ViewFrom(SiteText("shop", R"(servers { ip: "192.0.2.1" port: 80 weight: 0.5 }
                                                 servers { ip: "192.0.2.2" port: 80 weight: 2 })"));
  EXPECT_THAT(view.sites.at(0).servers,
              ElementsAre(Backend{Ip("192.0.2.1"), 80, 1}, Backend{Ip("192.0.2.2"), 80, 4}));
}

TEST(View, UpperTiersAreTheUndrainedNodesOfThePopsThatASiteUses) {
  const View view = {.peers = {{"sin-1", "sin"}, {"sin-2", "sin", {}, true}, {"hkg-1", "hkg"}},
                     .sites = {{.hops = {"sin"}}}};
  EXPECT_THAT(view.UpperTiers(), ElementsAre(Pair("sin", ElementsAre(view.peers.data()))));
}

}  // namespace
}  // namespace uptier::edge
