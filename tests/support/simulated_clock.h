// A clock that moves only when it is told to, or slept on. For one thread.

#pragma once

#include <vector>

#include "base/os/clock.h"

namespace uptier {

class SimulatedClock final : public Clock {
 public:
  absl::Time Now() const override { return now_; }

  bool Sleep(absl::Duration duration, const absl::Notification& stop) override {
    slept_seconds.push_back(absl::ToDoubleSeconds(duration));
    Advance(duration);
    return !stop.HasBeenNotified();
  }

  void Advance(absl::Duration duration) { now_ += duration; }

  std::vector<double> slept_seconds;

 private:
  absl::Time now_ = absl::FromUnixSeconds(1'767'225'600);
};

}  // namespace uptier
