// Signal handling for long-running commands.

#pragma once

#include <csignal>

#include "absl/time/time.h"

namespace uptier {

// Blocks SIGHUP, SIGINT and SIGTERM so that Wait can receive them. Also ignores SIGPIPE and
// SIGXFSZ, so that a closed socket or a file size limit fails one write and does not end the
// process. Construct one before starting any thread.
class Signals {
 public:
  enum class Event { kNone, kReload, kStop };

  Signals() {
    sigemptyset(&awaited_);
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&awaited_, number);
    pthread_sigmask(SIG_BLOCK, &awaited_, nullptr);
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  }

  // Returns kReload for SIGHUP, kStop for SIGINT or SIGTERM, and kNone if none comes in time.
  Event Wait(absl::Duration timeout) const {
    const timespec limit = absl::ToTimespec(timeout);
    const int number = sigtimedwait(&awaited_, nullptr, &limit);
    if (number < 0) return Event::kNone;
    return number == SIGHUP ? Event::kReload : Event::kStop;
  }

 private:
  sigset_t awaited_{};
};

}  // namespace uptier
