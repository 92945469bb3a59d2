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

// A sample as it came, not yet checked.
struct RawSample {
  string_view pop;
  string_view target;
  float rtt_ms = 0;
  std::optional<absl::Time> time;
  float ttfb_ms = 0;
  string_view zone;
};

// How many samples were "accepted", and how many dropped for each cause.
using SampleOutcomes = std::map<std::string, uint64_t>;
inline constexpr char kAccepted[] = "accepted";
inline constexpr char kOverLimit[] = "over_limit";

// Thread-safe. It is apart from the window, so reporting never waits for planning.
class SampleBuffer {
 public:
  // A sample up to this far ahead is taken as current, since clocks differ a little.
  static constexpr absl::Duration kClockTolerance = absl::Minutes(5);

  // Carries over what it holds to the new inventory.
  void Configure(std::shared_ptr<const Setup> setup);

  SampleOutcomes Add(std::span<const RawSample> samples, absl::Time now);

  // The most samples that one round may bring.
  static int64_t RoomIn(const Config& config);

  // Empties it. `setup` gets the one whose inventory they are under.
  SampleWindow Take(std::shared_ptr<const Setup>* setup = nullptr);

  // Adds samples that were taken earlier, under `pops` if that may not be the current inventory.
  void PutBack(const SampleWindow& samples, const Inventory* pops = nullptr);

  size_t size() const;

 private:
  const char* AddOne(const RawSample& raw, absl::Time now, std::vector<Sample>& accepted)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Recorder recorder_;

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Setup> setup_ ABSL_GUARDED_BY(mutex_);
  SampleWindow pending_ ABSL_GUARDED_BY(mutex_);
  std::vector<int64_t> reported_by_ ABSL_GUARDED_BY(mutex_);  // For each PoP, in this round.
};

}  // namespace uptier
