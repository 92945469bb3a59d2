// A *run* is one execution of ping or fping against one target. It prints a line for some probes
// and often ends with a *summary*. This file turns both into one sample for each probe.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "probes/formats/probe_file.h"
#include "probes/formats/probe_formats.h"

namespace uptier {

// The round trip that marks a loss.
inline constexpr float kLost = 0;

// The most samples that one count in a file may stand for, which bounds the memory for a line.
inline constexpr int64_t kMaxSamplesPerCount = 1000;

// Returns the value of a count or a sequence number, or nullopt if `text` is not one.
std::optional<int64_t> ParseCount(string_view text);

// The counts and round trips of some probes. A round trip is unset if it could not be read.
struct PingSummary {
  int64_t sent = 0;
  int64_t received = 0;
  std::optional<float> least_ms;
  std::optional<float> mean_ms;
  std::optional<float> greatest_ms;
};

// Returns round trips that have the summary's least, mean, greatest and share of losses. The least
// comes once, so that one falsely low reply cannot confirm itself.
std::vector<float> RoundTripsOf(PingSummary summary);

// Collects the probes of one run by their sequence numbers, which count from 0.
class PingRun {
 public:
  struct Probe {
    std::optional<float> rtt_ms;  // Unset for a reply whose round trip could not be read.
    std::optional<absl::Time> time;
    size_t line = 0;
  };

  // `pair` gives the PoP and the target. `tally` must outlive the run.
  PingRun(Sample pair, SampleSink take, RowTally& tally)
      : pair_(std::move(pair)), take_(take), tally_(&tally) {}

  // Returns an empty run for the same PoP and target.
  PingRun Another() const { return {pair_, take_, *tally_}; }

  // Adds a probe. A late reply replaces a loss, and anything else for a known number is ignored.
  void Add(int64_t sequence, const Probe& probe);

  // Notes that the file has this run from its start, so that numbers before the first are losses.
  void MarkStart() { from_start_ = true; }
  bool from_start() const { return from_start_; }

  bool Has(int64_t sequence) const { return probes_.contains(sequence); }
  bool Answered(int64_t sequence) const {
    return Has(sequence) && probes_.at(sequence).rtt_ms != kLost;
  }
  bool has_reply() const { return replies_ > 0; }

  // Returns the highest sequence number, or -1 if there is no probe.
  int64_t last() const { return probes_.empty() ? -1 : probes_.rbegin()->first; }

  // Each Finish passes on the samples, and leaves the run empty. A probe with no line of its own
  // takes the time of a neighbour. The first overload takes missing sequence numbers as losses.
  void Finish();
  // Adds the probes that `summary` counts and that had no line. `end` gives the summary's line, and
  // the time to use if no probe has one.
  void Finish(PingSummary summary, Probe end);
  // Likewise, for a summary that lists every probe's round trip.
  void Finish(const std::vector<std::optional<float>>& round_trips, Probe end);

 private:
  // Passes on the probes, with up to `most_losses` for missing numbers, and empties the run.
  // Returns the number of those losses, and sets `time` to the last probe's.
  int64_t Flush(int64_t most_losses, std::optional<absl::Time>& time);
  void Take(const Probe& probe);

  Sample pair_;
  SampleSink take_;
  RowTally* tally_;
  std::map<int64_t, Probe> probes_;
  int64_t replies_ = 0;
  bool from_start_ = false;
};

}  // namespace uptier
