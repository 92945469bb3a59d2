#include "base/os/scheduler.h"

#include <algorithm>

namespace uptier {
namespace {

// Even a job that overruns its interval leaves this long for others to take its locks.
constexpr absl::Duration kLeastRest = absl::Milliseconds(10);

}  // namespace

Scheduler::~Scheduler() {
  stop_.Notify();
  for (std::thread& thread : threads_) thread.join();
}

void Scheduler::Run(Entry& entry) {
  const absl::Time started = clock_.Now();
  entry.due = started + entry.job(stop_);
}

void Scheduler::StartThreads() {
  for (Entry& entry : entries_) {
    threads_.emplace_back([this, &entry] {
      while (clock_.Sleep(std::max(entry.due - clock_.Now(), kLeastRest), stop_)) Run(entry);
    });
  }
}

void Scheduler::RunDue() {
  for (Entry& entry : entries_) {
    if (entry.due <= clock_.Now()) Run(entry);
  }
}

}  // namespace uptier
