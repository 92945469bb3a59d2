// Counts opinions. Those who are silent have no part in it.

#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "engine/health/check_results.h"

namespace uptier {

// Each count is of independent voices.
struct Quorum {
  size_t up = 0;
  size_t not_up = 0;
  size_t confirmed = 0;    // Of those that are not up.
  size_t unconfirmed = 0;  // All the others, up or not.

  explicit Quorum(std::span<const MergedResult> merged_results) {
    const auto domains = [&](const auto& counts) {
      std::vector<const Witness*> witnesses;
      for (const MergedResult& merged : merged_results) {
        if (counts(merged)) witnesses.push_back(merged.witness);
      }
      return CountFailureDomains(witnesses);
    };
    up = domains([](const MergedResult& o) { return o.up(); });
    not_up = domains([](const MergedResult& o) { return !o.up(); });
    confirmed = domains([](const MergedResult& o) { return o.confirmed; });
    unconfirmed = domains([](const MergedResult& o) { return !o.confirmed; });
  }

  // A quorum is several voices and a majority, so one witness can neither make nor spoil it.
  bool down() const { return confirmed >= WitnessPolicy::kLeastQuorum && confirmed > unconfirmed; }
  bool seen() const { return up >= WitnessPolicy::kLeastQuorum && up >= not_up; }
};

// The opinions that count in `contour`. A witness that cannot reach anything is left out, unless it
// reached this.
inline std::vector<MergedResult> CountedIn(std::vector<MergedResult> merged_results,
                                           const std::string& contour) {
  std::erase_if(merged_results, [&](const MergedResult& o) {
    return o.witness->contour != contour || (o.isolated && !o.up());
  });
  return merged_results;
}

}  // namespace uptier
