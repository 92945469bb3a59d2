#include "edge/table/route.h"

#include <fstream>

#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

using edge::SiteText;
using testing::ElementsAre;

constexpr char kTiered[] = "via: ['SIN', 'HKG'] servers { ip: '203.0.113.7' port: 80 weight: 1 } ";

TEST(Route, AReadTriesEachTierAndThenTheOrigin) {
  const TestNode node(SiteText("shop", kTiered));
  EXPECT_THAT(Hops(node.Begin(), UPTIER_DECLINED), ElementsAre(kSin, kHkg, kAtOrigin));
  EXPECT_THAT(Hops(node.Begin(), UPTIER_TIMED_OUT), ElementsAre(kSin, kHkg, kAtOrigin));
  EXPECT_THAT(Hops(node.Begin(), UPTIER_ORIGIN_FAILED), ElementsAre(kSin));
  EXPECT_THAT(Hops(node.Begin(), UPTIER_BROKEN_KEPT),
              ElementsAre(kSin, kSin, kHkg, kHkg, kAtOrigin, kAtOrigin));
}

TEST(Route, WhatNoUpperTierCanRepeatGoesToTheOrigin) {
  const TestNode node(SiteText("shop", std::string(kTiered) + "bypass: '/cart'"));
  const auto first = [](const RequestPointer& request, uptier_miss miss = {}) {
    return EndpointOf(FirstHop(request, miss));
  };
  EXPECT_EQ(first(node.Begin("/a", {}, "POST")), kAtOrigin);
  EXPECT_EQ(first(node.Begin("/cart/1")), kAtOrigin);
  EXPECT_EQ(first(node.Begin("/a", {{"Upgrade", "websocket"}})), kAtOrigin);
  EXPECT_EQ(first(node.Begin("/a", {{"Upgrade", "h2c"}})), kSin);
  EXPECT_EQ(first(node.Begin("/a?b"), {.url = Text("/a")}), kSin);
  EXPECT_EQ(first(node.Begin(), {.url = Text("/v2/a")}), kAtOrigin);
  EXPECT_EQ(first(node.Begin(), {.url = Text("/v2/a"), .replay = true}), kSin);
  EXPECT_EQ(first(node.BeginFromPeer({{"Uptier-Site", "shop.example"}})), kAtOrigin);
  std::ofstream(node.folder() / "bypass").close();
  EXPECT_EQ(first(node.Begin()), kAtOrigin);
}

TEST(Route, ARelayedSiteNeverReachesItsOriginAndAWriteIsSentOnce) {
  const TestNode node(SiteText("shop", "via: ['SIN', 'HKG'] relayed: true"));
  EXPECT_THAT(Hops(node.Begin(), UPTIER_DECLINED), ElementsAre(kSin, kHkg, kSin, kHkg));
  EXPECT_THAT(Hops(node.Begin("/a", {}, "PUT"), UPTIER_UNREACHABLE), ElementsAre(kSin, kHkg));
  for (const uptier_outcome sent : {UPTIER_BROKEN_KEPT, UPTIER_BROKEN, UPTIER_TIMED_OUT})
    EXPECT_THAT(Hops(node.Begin("/a", {}, "PUT"), sent), ElementsAre(kSin));
}

TEST(Route, AFailingPeerIsSkippedButForOneTrial) {
  const TestNode node(SiteText("shop", kTiered));
  for (int i = 0; i < ServerHealth::kFailuresToSkip; ++i) {
    const RequestPointer request = node.Begin();
    ASSERT_EQ(EndpointOf(FirstHop(request)), kSin);
    uptier_next_hop(request.get(), UPTIER_UNREACHABLE);
  }
  EXPECT_EQ(EndpointOf(FirstHop(node.Begin())), kHkg);
  TestNode::now_ms += ServerHealth::kSkipMs;
  const RequestPointer trial = node.Begin();
  EXPECT_EQ(EndpointOf(FirstHop(trial)), kSin);
  EXPECT_EQ(EndpointOf(FirstHop(node.Begin())), kHkg);
  uptier_check_reply(trial.get(), {});
  EXPECT_EQ(EndpointOf(FirstHop(node.Begin())), kSin);
}

TEST(Route, APoolSharesItsRequestsByWeight) {
  const TestNode node(SiteText("shop",
                               "servers { ip: '203.0.113.7' port: 80 weight: 3 } "
                               "servers { ip: '203.0.113.8' port: 80 weight: 1 }"));
  int heavier = 0;
  for (int i = 0; i < 400; ++i) heavier += EndpointOf(FirstHop(node.Begin())) == kAtOrigin ? 1 : 0;
  EXPECT_NEAR(heavier, 300, 3);
  EXPECT_EQ(Hops(node.Begin(), UPTIER_BROKEN).size(), 2);
  EXPECT_EQ(Hops(node.Begin(), UPTIER_TIMED_OUT).size(), 1);
}

TEST(Route, ADrainedOrRemovedPopIsPassedOver) {
  TestNode node(SiteText("shop", kTiered));
  node.Publish(
      "fleet { pop: 'FRA' nodes { name: 'fra-1' pop: 'FRA' ip: '198.51.100.1' port: 7443 weight: 1 "
      "}"
      " nodes { name: 'sin-1' pop: 'SIN' ip: '198.51.100.2' port: 7443 weight: 1 drained: true } "
      "}");
  EXPECT_THAT(Hops(node.Begin(), UPTIER_DECLINED), ElementsAre(kAtOrigin));
}

TEST(Route, AProxyConnectsOnlyToTheSitesOwnHops) {
  const TestNode node(SiteText("shop", kTiered));
  const auto find = [&](string_view endpoint, bool is_peer) {
    return EndpointOf(uptier_find_hop(node.Begin().get(), Text(endpoint), is_peer));
  };
  EXPECT_EQ(find(kHkg, true), kHkg);
  EXPECT_EQ(find(kAtOrigin, false), kAtOrigin);
  EXPECT_EQ(find(kHkg, false), "none");
  EXPECT_EQ(find("203.0.113.7:81", false), "none");
}

}  // namespace
}  // namespace uptier::table
