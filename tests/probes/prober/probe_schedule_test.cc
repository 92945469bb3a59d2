#include "probes/prober/probe_schedule.h"

#include <map>
#include <optional>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ProbeSchedule, KeepsToItsRateGivesEachATurnAndEndsByItself) {
  std::vector<ProbeTask> tasks(3000);
  for (uint32_t i = 0; i < tasks.size(); ++i) tasks[i].address = IpAddress::V4(i);
  ProbeSchedule schedule(10);
  std::map<IpAddress, int> turns;
  int taken = 0;
  for (int tick = 0; tick < 60'000; ++tick) {
    const absl::Time now = absl::FromUnixMillis(int64_t{20} * tick);
    if (tick % 3000 == 0 && tick < 30'000) schedule.Assign(tasks, absl::Minutes(1), now);
    while (const std::optional<ProbeTask> task = schedule.Take(now)) {
      ++turns[task->address];
      ASSERT_LE(++taken, 1 + tick / 5);
    }
  }
  EXPECT_EQ(turns.size(), 3000);
  EXPECT_NEAR(taken, 10 * 60 * 13, 2);
}

TEST(ProbeSchedule, AConnectIsDueThriceARoundAndARequestOnceEvenIfAssignedAgain) {
  const absl::Time start = absl::UnixEpoch();
  for (const auto& [task, seconds] :
       {std::pair(ProbeTask(), 20), {{.request = TimedRequest()}, 60}}) {
    ProbeSchedule schedule(10);
    EXPECT_EQ(schedule.NextTurn(), absl::InfiniteFuture());
    schedule.Assign({task}, absl::Minutes(1), start);
    EXPECT_TRUE(schedule.Take(start).has_value());
    schedule.Assign({task}, absl::Minutes(1), start + absl::Seconds(1));
    EXPECT_EQ(schedule.NextTurn(), start + absl::Seconds(seconds));
  }
}

}  // namespace
}  // namespace uptier
