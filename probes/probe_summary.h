// A *probe summary* is a few figures about one PoP's probes of one target.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "absl/time/time.h"
#include "base/shared_array.h"
#include "model/inventory.h"

namespace uptier {

// The summary of one PoP's probes of one target. The round trips mean nothing unless answered().
struct ProbeSummary {
  PopId pop = kNoPop;
  uint16_t samples = 0;  // Losses included. Stops counting at its maximum.
  float loss = 0;        // The share of samples that were lost.
  // The least round trip that other samples support (see SupportedLeast). It bounds the distance,
  // since queues only ever add delay.
  float least_ms = 0;
  // The median of the rounds' medians, which ranks PoPs.
  float typical_ms = 0;
  // The least round trips of the oldest and the newest round. They show a target that has moved.
  float first_round_ms = 0;
  float last_round_ms = 0;
  uint32_t age_seconds = 0;  // The age of the newest sample, as of ProbedAddress::as_of.
  // The lowest round trip of all, if it is below `least_ms` and so was set aside. Otherwise 0.
  float set_aside_ms = 0;
  // The mean and the greatest of the rounds' medians, which show whether a gain is lasting. Both
  // are 0 if only one round has answers.
  float mean_round_ms = 0;
  float worst_round_ms = 0;

  bool answered() const { return least_ms > 0; }
  absl::Duration age() const { return absl::Seconds(age_seconds); }

  bool operator==(const ProbeSummary&) const = default;
};

// Returns the summary of `pop`, or null if there is none. `summaries` must be sorted by PoP.
const ProbeSummary* FindSummary(std::span<const ProbeSummary> summaries, PopId pop);

// One address's summaries, as they are held between rounds and shared among them. A figure that is
// 0 or repeats another takes no room, so a summary has 4 to 42 bytes. Immutable.
class PackedSummaries {
 public:
  PackedSummaries() = default;
  explicit PackedSummaries(std::span<const ProbeSummary> summaries);
  // NOLINTNEXTLINE(google-explicit-constructor): it takes a vector's place.
  PackedSummaries(const std::vector<ProbeSummary>& summaries)
      : PackedSummaries(std::span(summaries)) {}
  PackedSummaries(std::initializer_list<ProbeSummary> summaries)
      : PackedSummaries(std::span<const ProbeSummary>(summaries)) {}

  bool empty() const { return units_.empty(); }
  size_t size() const { return empty() ? 0 : units_.front(); }

  // Each overload gives back just what was packed. The second reuses its argument's memory.
  SharedArray<ProbeSummary> Unpack() const;
  void Unpack(std::vector<ProbeSummary>& summaries) const;

  // Returns whether the two are copies of one, and not merely equal.
  bool IsSharedWith(const PackedSummaries& other) const {
    return units_.begin() == other.units_.begin();
  }

  bool operator==(const PackedSummaries&) const = default;

 private:
  SharedArray<uint16_t> units_;  // The number of summaries, and then each of them.
};

}  // namespace uptier
