// Gathers the samples that PoPs report, until the round ends.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "probes/sample_window.h"
#include "service/config/setup.h"
#include "service/planning/plan_feed.h"
#include "service/planning/recorder.h"
#include "store/replicas.h"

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
// window, so reporting never waits for planning. Every limit is applied here: a sample that is
// accepted reaches the window.
class SampleBuffer {
 public:
  // A sample dated up to this far in the future is taken as current, since clocks differ a little.
  static constexpr absl::Duration kClockTolerance = absl::Minutes(5);

  // Samples that have left the buffer before the end of their round.
  struct Batch {
    SampleBatch samples;
    std::shared_ptr<const Inventory> pops;  // That of the samples' PoP ids.
    SampleCounts counts;
  };

  explicit SampleBuffer(const PlanFeed& plan_feed) : plan_feed_(plan_feed) {}

  // Adopts `setup`, and translates the buffered samples to its inventory. Call it before Add.
  void Configure(std::shared_ptr<const Setup> setup);

  // Buffers and records the samples that are valid and within the limits. Returns the outcomes.
  SampleOutcomes Add(std::span<const RawSample> samples, absl::Time now);

  // Buffers first-byte timings that the service has made itself, whose PoP ids are those of `pops`,
  // unless the round is full.
  void AddTimings(const SampleBatch& timings, const Inventory& pops);

  // Returns the most samples that one round may bring.
  static int64_t RoomIn(const Config& config);

  // Returns the buffered samples, and starts a new round.
  SampleBatch Take();

  // Returns the buffered samples, which go on counting towards this round's limits.
  Batch TakeToShare();
  void PutBack(const Batch& batch);

  // Sets how many samples all the replicas have shared in this round.
  void SetShared(const SampleCounts& counts);

  // Tells the buffer which addresses already count towards Config::max_origins. A replica that has
  // no window knows only how many, and takes the plan's probed addresses for them.
  void SetWindow(const SampleWindow& window);
  void SetWindowSize(size_t addresses);

  size_t size() const;

 private:
  // Returns the sample's outcome, and appends the sample to `accepted` if it was accepted.
  const char* AddOne(const RawSample& raw, const Plan& plan, absl::Time now,
                     std::vector<Sample>& accepted) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Returns whether there is room for samples of `address`, and if it is new, counts it.
  bool Admit(IpAddress address, const Plan& plan) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const PlanFeed& plan_feed_;
  Recorder recorder_;

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Setup> setup_ ABSL_GUARDED_BY(mutex_);
  SampleBatch pending_ ABSL_GUARDED_BY(mutex_);

  // This round's samples by PoP: those in `pending_`, and those in the replicas' database.
  std::vector<int64_t> reported_by_ ABSL_GUARDED_BY(mutex_);
  std::vector<int64_t> shared_by_ ABSL_GUARDED_BY(mutex_);
  int64_t shared_ ABSL_GUARDED_BY(mutex_) = 0;  // The sum of `shared_by_`.

  // How many addresses the window has or will get, and those of them that the plan may lack.
  size_t addresses_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::flat_hash_set<IpAddress> unplanned_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
