#include "service/api/rate_limiter.h"
#include "service/planning/plan_board.h"
#include "service/rpc/streams.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

class PlanBoardTest : public testing::Test {
 protected:
  void Post(std::optional<std::vector<OriginId>> changed) {
    board.Post(std::make_shared<const Plan>(survey_, Directives(), ++version_), std::move(changed));
  }

  PlanBoard board;
  const OriginId a = {Ip("192.0.2.1")};
  const OriginId b = {Ip("192.0.2.2")};

 private:
  uint64_t version_ = 0;
  std::shared_ptr<const Survey> survey_ = std::make_shared<const Survey>(
      std::make_shared<const Inventory>(std::vector<Pop>()),
      std::make_shared<const RangeTable>(Catalogue(), std::vector<Range>()), Aggregate());
};

TEST_F(PlanBoardTest, MergesAllThatAReaderMissed) {
  Post(std::nullopt);
  Post({{b}});
  Post({{a, b}});
  Post({{a}});
  EXPECT_THAT(board.Since(1).changed, Optional(ElementsAre(a, b)));
  EXPECT_THAT(board.Since(3).changed, Optional(ElementsAre(a)));
  EXPECT_THAT(board.Since(4).changed, Optional(IsEmpty()));
  EXPECT_FALSE(board.Since(5).changed);
}

TEST_F(PlanBoardTest, AnAgentIsSparedTheAddresses) {
  const OriginId site = {.hostname = "www.shop.example"};
  Post(std::nullopt);
  Post({{a, site, b}});
  EXPECT_THAT(board.Since(1, PlanBoard::Scope::kNamedOrigins).changed, Optional(ElementsAre(site)));
}

TEST_F(PlanBoardTest, AReaderTooFarBehindStartsAfresh) {
  Post(std::nullopt);
  for (size_t i = 0; i <= PlanBoard::kVersionsRemembered; ++i) Post({{a}});
  EXPECT_FALSE(board.Since(1).changed);
  EXPECT_TRUE(board.Since(2).changed);
  Post(std::nullopt);
  EXPECT_FALSE(board.Since(100).changed);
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
