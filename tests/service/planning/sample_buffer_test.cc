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

}  // namespace
}  // namespace uptier
