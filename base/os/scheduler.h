// Runs jobs repeatedly, each at its own interval.

#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "absl/synchronization/notification.h"
#include "base/os/clock.h"

namespace uptier {

// A set of periodic jobs. After adding them, either call StartThreads once, or call RunDue whenever
// a simulated clock has moved.
class Scheduler {
 public:
  // A job returns how long after its start it should next run. It should end soon after `stop` is
  // notified.
  using Job = std::function<absl::Duration(const absl::Notification& stop)>;

  explicit Scheduler(Clock& clock) : clock_(clock) {}
  // Waits for running jobs.
  ~Scheduler();

  void Add(absl::Time first_run, Job job) { entries_.push_back({first_run, std::move(job)}); }

  // Starts a thread for each job, so that a slow one delays no other.
  void StartThreads();

  // Runs each job that is due, on the calling thread.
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
