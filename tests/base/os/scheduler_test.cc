#include "base/os/scheduler.h"

#include "tests/support/matchers.h"
#include "tests/support/simulated_clock.h"

namespace uptier {
namespace {

TEST(Scheduler, CountsAJobsIntervalFromItsStart) {
  SimulatedClock clock;
  const absl::Time start = clock.Now();
  std::vector<int64_t> runs;
  Scheduler scheduler(clock);
  scheduler.Add(start + absl::Seconds(2), [&](const absl::Notification&) {
    runs.push_back(absl::ToInt64Seconds(clock.Now() - start));
    clock.Advance(absl::Seconds(3));
    return absl::Seconds(10);
  });
  for (; clock.Now() < start + absl::Seconds(25); clock.Advance(absl::Seconds(1)))
    scheduler.RunDue();
  EXPECT_EQ(runs, (std::vector<int64_t>{2, 12, 22}));
}

TEST(Scheduler, ABlockedJobDelaysNoOtherAndIsStoppedAndAwaited) {
  absl::Notification started[2];
  bool stopped[2] = {};
  {
    Scheduler scheduler(Clock::Real());
    for (const int job : {0, 1}) {
      scheduler.Add(absl::UnixEpoch(), [&, job](const absl::Notification& stop) {
        started[job].Notify();
        stopped[job] = stop.WaitForNotificationWithTimeout(absl::Minutes(2));
        return absl::Hours(1);
      });
    }
    scheduler.StartThreads();
    for (const absl::Notification& start : started)
      EXPECT_TRUE(start.WaitForNotificationWithTimeout(absl::Minutes(1)));
  }
  EXPECT_TRUE(stopped[0] && stopped[1]);
}

}  // namespace
}  // namespace uptier
