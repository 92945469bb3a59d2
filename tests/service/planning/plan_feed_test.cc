#include "service/planning/plan_feed.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

class PlanFeedTest : public testing::Test {
 protected:
  void Push(const std::optional<std::vector<OriginId>>& changed) {
    plan_feed.Push(std::make_shared<const Plan>(measurements_, Overrides(), ++version_),
                   changed ? std::make_shared<PlanChanges>(*changed) : nullptr);
  }

  PlanFeed plan_feed;
  const OriginId a = {Ip("192.0.2.1")};
  const OriginId b = {Ip("192.0.2.2")};

 private:
  uint64_t version_ = 0;
  std::shared_ptr<const Measurements> measurements_ = std::make_shared<const Measurements>(
      std::make_shared<const Inventory>(std::vector<Pop>()),
      std::make_shared<const RangeTable>(Catalogue(), std::vector<Range>()), Aggregate());
};

TEST_F(PlanFeedTest, MergesAllThatAReaderMissed) {
  Push(std::nullopt);
  Push({{b}});
  Push({{a, b}});
  Push({{a}});
  EXPECT_THAT(plan_feed.Since(1).changed, Optional(ElementsAre(a, b)));
  EXPECT_THAT(plan_feed.Since(3).changed, Optional(ElementsAre(a)));
  EXPECT_THAT(plan_feed.Since(4).changed, Optional(IsEmpty()));
  EXPECT_FALSE(plan_feed.Since(5).changed);
}

TEST_F(PlanFeedTest, AnAgentIsSparedTheAddresses) {
  const OriginId site = {.hostname = "www.shop.example"};
  Push(std::nullopt);
  Push({{a, site, b}});
  EXPECT_THAT(plan_feed.Since(1, PlanFeed::Scope::kNamedOrigins).changed,
              Optional(ElementsAre(site)));
}

TEST_F(PlanFeedTest, AReaderTooFarBehindStartsAfresh) {
  Push(std::nullopt);
  for (size_t i = 0; i <= PlanFeed::kVersionsRemembered; ++i) Push({{a}});
  EXPECT_FALSE(plan_feed.Since(1).changed);
  EXPECT_TRUE(plan_feed.Since(2).changed);
  Push(std::nullopt);
  EXPECT_FALSE(plan_feed.Since(100).changed);
}

}  // namespace
}  // namespace uptier
