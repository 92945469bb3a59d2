#include "base/os/clock.h"

#include "absl/time/clock.h"

namespace uptier {
namespace {

class RealClock final : public Clock {
 public:
  absl::Time Now() const override { return absl::Now(); }

  bool Sleep(absl::Duration duration, const absl::Notification& stop) override {
    return !stop.WaitForNotificationWithTimeout(duration);
  }
};

}  // namespace

Clock& Clock::Real() {
  static RealClock clock;
  return clock;
}

}  // namespace uptier
