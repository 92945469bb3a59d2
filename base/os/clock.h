// The source of time. Code takes a Clock as a parameter, so that tests never sleep.

#pragma once

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace uptier {

// A real or simulated clock. Thread-safe.
class Clock {
 public:
  static Clock& Real();

  virtual ~Clock() = default;

  virtual absl::Time Now() const = 0;

  // Waits for `duration` and returns true, or returns false as soon as `stop` is notified.
  virtual bool Sleep(absl::Duration duration, const absl::Notification& stop) = 0;
};

}  // namespace uptier
