// Runs jobs again and again, each at its own pace.

#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "absl/synchronization/notification.h"
#include "base/os/clock.h"

namespace uptier {

// Either call StartThreads once, or call RunDue whenever a simulated clock has moved.
class Scheduler {
 public:
  // Gives how long after its start it should next run. It should end soon once `stop` is notified.
  using Job = std::function<absl::Duration(const absl::Notification& stop)>;

  explicit Scheduler(Clock& clock) : clock_(clock) {}
  // Waits for running jobs.
  ~Scheduler();

  void Add(absl::Time first_run, Job job) { entries_.push_back({first_run, std::move(job)}); }

  // Each job gets a thread, so that a slow one delays no other.
  void StartThreads();

  void RunDue();

 private:
  struct Entry {
    absl::Time due;
    Job job;
  };

  void Run(Entry& entry);

  Clock& clock_;
  absl::Notification stop_;
  std::vector<Entry> entries_;
  std::vector<std::thread> threads_;
};

}  // namespace uptier
