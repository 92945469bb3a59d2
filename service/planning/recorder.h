// Writes the samples that the service accepts to files that `uptier replay` reads.

#pragma once

#include <fstream>
#include <span>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "base/os/files.h"
#include "probes/sample.h"

namespace uptier {

// Appends samples to CSV files in a folder. Each day, and each start, begins a new file, so a crash
// can truncate only a file's last row. Thread-safe.
class Recorder {
 public:
  // Sets the folder, and how long its files are kept. With no folder, nothing is recorded.
  void Configure(const std::string& folder, absl::Duration keep);

  // Writes `samples`. A failure is only logged, since a full disk is no reason to refuse probes.
  void Record(std::span<const Sample> samples, const Inventory& pops, absl::Time now);

 private:
  void BeginFile(absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  Path folder_ ABSL_GUARDED_BY(mutex_);
  absl::Duration keep_ ABSL_GUARDED_BY(mutex_);
  std::ofstream file_ ABSL_GUARDED_BY(mutex_);
  absl::Time next_file_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
