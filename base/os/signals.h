// How a long-running command takes its signals.

#pragma once

#include <csignal>

#include "absl/time/time.h"

namespace uptier {

// Make one before starting any thread. SIGHUP, SIGINT and SIGTERM then wait to be asked for, and a
// closed socket or a full quota fails one write in place of ending the process.
class Signals {
 public:
  enum class Event { kNone, kReload, kStop };

  Signals() {
    sigemptyset(&awaited_);
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&awaited_, number);
    pthread_sigmask(SIG_BLOCK, &awaited_, nullptr);
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  }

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
