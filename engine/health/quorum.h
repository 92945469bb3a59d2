// Counts the witnesses' results for one subject. A *quorum* is at least two failure domains that
// agree and are a majority, so one witness can neither make nor block it. Silent witnesses do not
// count either way.

#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "engine/health/check_results.h"

namespace uptier {

// The results for one subject. Each count is of failure domains, not of witnesses.
struct Quorum {
  size_t up = 0;
  size_t not_up = 0;
  size_t confirmed = 0;    // Not up, and confirmed.
  size_t unconfirmed = 0;  // Up, or not yet confirmed.

  explicit Quorum(std::span<const MergedResult> merged_results) {
    const auto domains = [&](const auto& counts) {
      std::vector<const Witness*> witnesses;
      for (const MergedResult& merged : merged_results) {
        if (counts(merged)) witnesses.push_back(merged.witness);
      }
      return CountFailureDomains(witnesses);
    };
    up = domains([](const MergedResult& result) { return result.up(); });
    not_up = domains([](const MergedResult& result) { return !result.up(); });
    confirmed = domains([](const MergedResult& result) { return result.confirmed; });
    unconfirmed = domains([](const MergedResult& result) { return !result.confirmed; });
  }

  // Returns whether a quorum has confirmed that the subject is down.
  bool down() const { return confirmed >= WitnessPolicy::kLeastQuorum && confirmed > unconfirmed; }
  // Returns whether a quorum reaches the subject. A tie counts as reaching it.
  bool seen() const { return up >= WitnessPolicy::kLeastQuorum && up >= not_up; }
};

// Returns the results that count in `contour`: those of its own witnesses. An isolated witness is
// left out, unless it reached the subject.
inline std::vector<MergedResult> CountedIn(std::vector<MergedResult> merged_results,
                                           const std::string& contour) {
  std::erase_if(merged_results, [&](const MergedResult& result) {
    return result.witness->contour != contour || (result.isolated && !result.up());
  });
  return merged_results;
}

}  // namespace uptier
