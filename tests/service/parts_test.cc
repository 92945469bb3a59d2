#include "service/api/rate_limiter.h"
#include "service/planning/plan_feed.h"
#include "service/rpc/streams.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

class PlanFeedTest : public testing::Test {
 protected:
  void Push(std::optional<std::vector<OriginId>> changed) {
    plan_feed.Push(std::make_shared<const Plan>(measurements_, Overrides(), ++version_),
                   std::move(changed));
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

TEST(RateLimiter, AllowsABurstThenTheRate) {
  RateLimiter limiter;
  const auto allowed_at = [&](string_view key, int seconds) {
    int allowed = 0;
    for (int i = 0; i < 100; ++i) {
      allowed += limiter.Allow(key, 10, absl::FromUnixSeconds(seconds)) ? 1 : 0;
    }
    return allowed;
  };
  EXPECT_EQ(allowed_at("a", 1000), 50);
  EXPECT_EQ(allowed_at("a", 1001), 10);
  EXPECT_EQ(allowed_at("b", 1001), 50);
  EXPECT_EQ(allowed_at("a", 0),
            0);  // The clock was set back, which must not lock `a` out for long.
  EXPECT_EQ(allowed_at("a", 1), 10);
}

TEST(Streams, CancelsOnlyAWriteThatSpansTwoChecks) {
  Streams streams(4);
  int cancelled = 0;
  const auto write_through_checks = [&](int checks) {
    for (int i = 0; i < checks; ++i) streams.CheckAll();
    return true;
  };
  ASSERT_OK(streams.Run(
      "", [&](bool stalled) { cancelled += stalled ? 1 : 0; },
      [&](Streams::Writer write) {
        for (int i = 0; i < 3; ++i) write([&] { return write_through_checks(1); });
        write_through_checks(3);
        EXPECT_EQ(cancelled, 0);
        write([&] { return write_through_checks(2); });
        return absl::OkStatus();
      }));
  EXPECT_EQ(cancelled, 1);
}

}  // namespace
}  // namespace uptier
