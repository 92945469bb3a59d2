// Time, passed in, so that tests never sleep.

#pragma once

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace uptier {

// Thread-safe.
class Clock {
 public:
  static Clock& Real();

  virtual ~Clock() = default;

  virtual absl::Time Now() const = 0;

  // Gives false at once if `stop` is notified.
  virtual bool Sleep(absl::Duration duration, const absl::Notification& stop) = 0;
};

}  // namespace uptier
