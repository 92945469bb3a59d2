#include "edge/table/warm_up.h"

#include "edge/table/warm_up_rule.h"
#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

using edge::SiteText;
using testing::ElementsAre;

class WarmUp : public testing::Test {
 protected:
  WarmUp() {
    TestNode::now_ms = absl::ToUnixMillis(absl::Now());
    node.Publish(SiteText("shop", std::string("upper_tier: true") + kOriginServer));
  }

  // Returns how many of `count` misses asked the former holder.
  int Asks(int count, uptier_outcome outcome) const {
    int asks = 0;
    for (int i = 0; i < count; ++i) asks += Hops(node.Begin(), outcome).front() == kSin ? 1 : 0;
    return asks;
  }

  TestNode node{SiteText("shop", std::string("via: 'SIN'") + kOriginServer)};
};

TEST_F(WarmUp, TheNewHolderAsksThePopThatItUsedToUntilTheTimeIsUp) {
  EXPECT_THAT(Hops(node.Begin(), UPTIER_DECLINED), ElementsAre(kSin, kAtOrigin));
  EXPECT_THAT(Hops(node.BeginFromPeer({{"Uptier-Site", "shop.example"}}), UPTIER_DECLINED),
              ElementsAre(kSin, kAtOrigin));
  EXPECT_THAT(Hops(node.Begin("/a", {}, "POST"), UPTIER_DECLINED), ElementsAre(kAtOrigin));
  node.Publish(std::string("snapshot: true ") + edge::kFleetText +
               SiteText("shop", std::string("upper_tier: true") + kOriginServer));
  EXPECT_EQ(Asks(1, UPTIER_DECLINED), 1);
  TestNode::now_ms += 1000 * (kLongestWarmUpSeconds + 60);
  EXPECT_EQ(Asks(1, UPTIER_DECLINED), 0);
}

TEST_F(WarmUp, NoCopyIsTakenForAnEdgeWithNoModuleThatIsAPurgeAhead) {
  const Lines lines = {
      {"Uptier-Site", "shop.example"}, {"Uptier-Terms", "0"}, {"Uptier-Generation", "9"}};
  EXPECT_THAT(Hops(node.BeginFromPeer(lines), UPTIER_DECLINED), ElementsAre(kAtOrigin));
}

TEST_F(WarmUp, ItEndsWhenCopiesStopComing) {
  EXPECT_EQ(Asks(90, UPTIER_DECLINED), 90);
  const RequestPointer held = node.Begin();
  FirstHop(held);
  EXPECT_EQ(uptier_check_reply(held.get(), {}), UPTIER_DECLINED);
  EXPECT_EQ(uptier_check_reply(held.get(), FieldList(Lines{{"Uptier-Stamp", "0"}}).get()),
            UPTIER_ANSWERED);
  EXPECT_EQ(Asks(100, UPTIER_DECLINED), 30);
}

TEST_F(WarmUp, AHolderThatIsGoneIsAskedThreeTimesAndOneThatIsOutNever) {
  std::string fleet = edge::kFleetText;
  node.Publish(fleet.replace(fleet.find("pop: \"SIN\""), 0, "out: true "));
  EXPECT_EQ(Asks(1, UPTIER_DECLINED), 0);
  node.Publish(edge::kFleetText);
  EXPECT_EQ(Asks(10, UPTIER_TIMED_OUT), 3);
  TestNode::now_ms += ServerHealth::kSkipMs;
  EXPECT_EQ(Asks(1, UPTIER_DECLINED), 0);
}

}  // namespace
}  // namespace uptier::table
