// Gathers the samples that PoPs report, until the round ends.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "probes/sample_window.h"
#include "service/config/setup.h"
#include "service/planning/recorder.h"

namespace uptier {

// A sample as it was reported, not yet checked.
struct RawSample {
  string_view pop;
  string_view target;
  float rtt_ms = 0;
  std::optional<absl::Time> time;
  float ttfb_ms = 0;
  string_view zone;
};

// The number of samples with each outcome: kAccepted, or the cause for which they were dropped.
using SampleOutcomes = std::map<std::string, uint64_t>;
inline constexpr char kAccepted[] = "accepted";
inline constexpr char kOverLimit[] = "over_limit";

// Checks and holds the current round's samples. Thread-safe. It is separate from the planner's
// window, so reporting never waits for planning.
class SampleBuffer {
 public:
  // A sample dated up to this far in the future is taken as current, since clocks differ a little.
  static constexpr absl::Duration kClockTolerance = absl::Minutes(5);

  // Adopts `setup`, and translates the buffered samples to its inventory. Call it before Add.
  void Configure(std::shared_ptr<const Setup> setup);

  // Buffers and records the samples that are valid and within the limits. Returns the outcomes.
  SampleOutcomes Add(std::span<const RawSample> samples, absl::Time now);

  // Returns the most samples that one round may bring.
  static int64_t RoomIn(const Config& config);

  // Returns the buffered samples, and empties the buffer. If `setup` is not null, it receives the
  // setup whose inventory their PoP ids refer to.
  SampleWindow Take(std::shared_ptr<const Setup>* setup = nullptr);

  // Adds samples that were taken earlier. Pass their inventory as `pops` if it may not be the
  // current one.
  void PutBack(const SampleWindow& samples, const Inventory* pops = nullptr);

  size_t size() const;

 private:
  // Returns the sample's outcome, and appends the sample to `accepted` if it was accepted.
  const char* AddOne(const RawSample& raw, absl::Time now, std::vector<Sample>& accepted)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Recorder recorder_;

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Setup> setup_ ABSL_GUARDED_BY(mutex_);
  SampleWindow pending_ ABSL_GUARDED_BY(mutex_);
  std::vector<int64_t> reported_by_ ABSL_GUARDED_BY(mutex_);  // This round's count, by PoP.
};

}  // namespace uptier
