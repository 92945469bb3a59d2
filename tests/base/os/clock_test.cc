#include "base/os/clock.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(RealClock, ASleepSaysWhetherItWasStopped) {
  absl::Notification stop;
  EXPECT_TRUE(Clock::Real().Sleep(absl::ZeroDuration(), stop));
  stop.Notify();
  EXPECT_FALSE(Clock::Real().Sleep(absl::Hours(1), stop));
}

}  // namespace
}  // namespace uptier
