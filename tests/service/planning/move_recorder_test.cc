#include "service/planning/move_recorder.h"

#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

class MoveRecorderTest : public ProbedServiceTest {
 protected:
  // Plans so many addresses at ORD that a drain is published before it is compared.
  MoveRecorderTest() {
    service.Start();
    for (uint32_t i = 0; i < kAddresses; ++i) {
      const std::string ip = IpAddress::V4(0x64400000 + i).ToString();
      sample_buffer().Add(std::vector<RawSample>{{"ORD", ip, 1}, {"FRA", ip, 250}}, clock.Now());
    }
    service.Ok("POST /v1/replan");
    planned = plan()->version();
  }

  int64_t MovesSince() {
    return QueryInt(
        absl::StrCat("SELECT count(*) FROM moves WHERE ip != '' AND version > ", planned));
  }
  const PlanFeed& feed() { return static_cast<const api::QueryParts&>(service.parts()).plan_feed; }

  static constexpr uint32_t kAddresses = 2100;
  uint64_t planned = 0;
};

TEST_F(MoveRecorderTest, ADrainOfALargePlanIsServedFirstAndRecordedAfter) {
  service.Ok("PUT /v1/drains/ORD");
  EXPECT_THAT(service.Tiers("100.64.0.1"), testing::StartsWith("probe FRA"));
  EXPECT_EQ(MovesSince(), 0);
  EXPECT_GE(feed().Since(planned).changed.value_or(std::vector<OriginId>()).size(), kAddresses);
  service.RunDueJobs();
  EXPECT_GE(MovesSince(), kAddresses);
}

TEST_F(MoveRecorderTest, AWatcherThatNeedsAnAbandonedVersionStartsAfresh) {
  for (size_t i = 0; i <= MoveRecorder::kMostWaiting; ++i)
    service.Ok(i % 2 == 0 ? "PUT /v1/drains/ORD" : "DELETE /v1/drains/ORD");
  service.RunDueJobs();
  EXPECT_FALSE(feed().Since(planned).changed.has_value());
  EXPECT_TRUE(feed().Since(plan()->version() - 1).changed.has_value());
}

}  // namespace
}  // namespace uptier
