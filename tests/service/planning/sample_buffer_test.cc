#include "service/planning/sample_buffer.h"

#include <cmath>

#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

using SampleBufferTest = ProbedServiceTest;

TEST_F(SampleBufferTest, WildSamplesAreDroppedByCause) {
  service.Start();
  const absl::Time now = clock.Now();
  const RawSample samples[] = {{"ORD", "192.0.2.1", 5, now + absl::Minutes(1)},
                               {"ORD", "192.0.2.1", 5, now + absl::Hours(1)},
                               {"ORD", "192.0.2.1", 5, now - absl::Hours(25)},
                               {"ORD", "192.0.2.1", NAN},
                               {"ORD", "192.0.2.1", 1e9},
                               {"XXX", "192.0.2.1", 5},
                               {"ORD", "0.0.0.0", 5},
                               {.pop = "ORD", .target = "SIN", .zone = "a b"}};
  EXPECT_EQ(sample_buffer().Add(samples, now), (SampleOutcomes{{"accepted", 1},
                                                               {"bad_time", 2},
                                                               {"bad_value", 2},
                                                               {"unknown_pop", 1},
                                                               {"bad_target", 1},
                                                               {"bad_zone", 1}}));
}

TEST_F(SampleBufferTest, APopGetsOnlyItsShareOfEachRound) {
  service.config.max_samples = 100;  // A round has room for 20, and one of eight PoPs for 10.
  service.Start();
  const auto report = [&](const char* pop) {
    return sample_buffer().Add(std::vector(15, RawSample{pop, "192.0.2.1", 5}), clock.Now());
  };
  const SampleOutcomes one_share = {{kAccepted, 10}, {kOverLimit, 5}};
  EXPECT_EQ(report("SIN"), one_share);
  EXPECT_EQ(report("ORD"), one_share);
  EXPECT_EQ(report("FRA"), (SampleOutcomes{{kOverLimit, 15}}));
  EXPECT_EQ(sample_buffer().Take().size(), 20);
  EXPECT_EQ(report("SIN"), one_share);
}

TEST_F(SampleBufferTest, SharingSamplesWithOtherReplicasRenewsNoShare) {
  service.config.max_samples = 100;
  service.Start();
  uint64_t accepted = 0;
  for (int i = 0; i < 5; ++i) {
    accepted += sample_buffer().Add(std::vector(4, RawSample{"SIN", "192.0.2.1", 5}),
                                    clock.Now())[kAccepted];
    service.Pass(absl::Seconds(1));
  }
  EXPECT_EQ(accepted, 10);
  EXPECT_EQ(
      sample_buffer().Add(std::vector(4, RawSample{"ORD", "192.0.2.1", 5}), clock.Now())[kAccepted],
      4);
}

TEST_F(SampleBufferTest, ARegisteredOriginHasRoomInAFullWindowAndTheAnswerIsTrue) {
  service.config.max_origins = 2;
  service.Start();
  service.Ok("PUT /v1/zones/shop/origins/shop.example", R"({"members": [{"name": "192.0.2.9"}]})");
  const auto report = [&](const char* pop, const char* ip) {
    return sample_buffer().Add(std::vector{RawSample{pop, ip, 5}}, clock.Now()).begin()->first;
  };
  for (const char* ip : {"192.0.2.1", "192.0.2.2"}) EXPECT_EQ(report("SIN", ip), kAccepted);
  EXPECT_EQ(report("SIN", "192.0.2.3"), kOverLimit);
  Pass(absl::Minutes(15));
  EXPECT_EQ(report("SIN", "192.0.2.3"), kOverLimit);
  EXPECT_EQ(report("ORD", "192.0.2.1"), kAccepted);
  EXPECT_EQ(report("ORD", "192.0.2.9"), kAccepted);
  Pass(absl::Minutes(15));
  EXPECT_NE(plan()->measurements().probes().Find(Ip("192.0.2.9")), nullptr);
}

}  // namespace
}  // namespace uptier
