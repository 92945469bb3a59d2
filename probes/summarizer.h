// Reduces a target's samples to probe summaries.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/time/time.h"
#include "probes/aggregate.h"
#include "probes/sample_series.h"

namespace uptier {

struct WindowOptions {
  // Samples fall into rounds of this length by their own time, so arrival order cannot matter.
  absl::Duration round = absl::Minutes(15);
  // A PoP and target's figures come from the newest this many rounds in which it has samples.
  int rounds = 4;
  absl::Duration max_age = absl::Hours(24);
  // Whether to drop an address once all its samples have expired. The plan for a recording lists
  // every address that it names, but a service that runs for months must forget.
  bool forget_silent_addresses = false;

  bool operator==(const WindowOptions&) const = default;
};

// Works on one series at a time, and reuses its scratch space. The results depend on the set of
// samples alone, not on their order. Not thread-safe.
class Summarizer {
 public:
  Summarizer(const WindowOptions& options, absl::Time now);

  // Drops the entries that no longer count, and any from a later time. Sorts the rest by PoP, and
  // then newest first.
  void Trim(SampleSeries& series);

  // Trims `series`, and returns its summaries.
  ProbedAddress Summarize(IpAddress address, SampleSeries& series);

 private:
  using Entry = SampleSeries::Entry;
  enum class Kind : bool { kRoundTrips, kTimings };

  int64_t TimeOf(const Entry& entry) const {
    return entry.unix_seconds == SampleSeries::kUntimed ? now_ : entry.unix_seconds;
  }

  void Trim(std::vector<Entry>& entries);
  void SortByPopThenNewest(std::vector<Entry>& entries);
  // Removes the newest round from `pair`, which is one PoP's sorted entries, and returns it.
  std::span<const Entry> TakeRound(std::span<const Entry>& pair) const;

  // These take trimmed entries. The result of the first lasts until its next call.
  const std::vector<ProbeSummary>& SummarizeEachPop(std::span<const Entry> entries, Kind kind);
  ProbeSummary SummarizeRounds(std::span<const Entry> pair, Kind kind);
  void SetTimes(Kind kind, ProbeSummary& result);

  const int rounds_;
  const int64_t round_seconds_;
  const int64_t now_;
  const int64_t oldest_;
  std::vector<uint32_t> starts_;
  std::vector<Entry> unsorted_;
  std::vector<ProbeSummary> summaries_;
  std::vector<float> answers_;
  std::vector<float> round_leasts_;  // The newest round comes first.
  std::vector<float> round_medians_;
};

}  // namespace uptier
