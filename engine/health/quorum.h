// Counts opinions. Those who are silent have no part in it.

#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "engine/health/testimony.h"

namespace uptier {

// Each count is of independent voices.
struct Poll {
  size_t up = 0;
  size_t not_up = 0;
  size_t confirmed = 0;    // Of those that are not up.
  size_t unconfirmed = 0;  // All the others, up or not.

  explicit Poll(std::span<const Opinion> opinions) {
    const auto voices = [&](const auto& counts) {
      std::vector<const Witness*> witnesses;
      for (const Opinion& opinion : opinions) {
        if (counts(opinion)) witnesses.push_back(opinion.witness);
      }
      return CountVoices(witnesses);
    };
    up = voices([](const Opinion& o) { return o.up(); });
    not_up = voices([](const Opinion& o) { return !o.up(); });
    confirmed = voices([](const Opinion& o) { return o.confirmed; });
    unconfirmed = voices([](const Opinion& o) { return !o.confirmed; });
  }

  // A quorum is several voices and a majority, so one witness can neither make nor spoil it.
  bool down() const { return confirmed >= WitnessPolicy::kSeveral && confirmed > unconfirmed; }
  bool seen() const { return up >= WitnessPolicy::kSeveral && up >= not_up; }
};

// The opinions that count in `contour`. A witness that cannot reach anything is left out, unless it
// reached this.
inline std::vector<Opinion> Admissible(std::vector<Opinion> opinions, const std::string& contour) {
  std::erase_if(opinions, [&](const Opinion& o) {
    return o.witness->contour != contour || (o.blind && !o.up());
  });
  return opinions;
}

}  // namespace uptier
