// A target is checked by only a few witnesses, its *checkers*, so that its load does not grow with
// the fleet.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/health/check_results.h"
#include "engine/health/check_target.h"

namespace uptier {

// A witness that is reporting.
struct Checker {
  const Witness* witness;
  uint64_t key;  // A hash of its name.
  std::span<const Observer> observers;
};

// The witnesses that checkers are drawn from, so that no check is assigned to a silent one. It must
// not outlive the constructor's arguments.
class Checkers {
 public:
  // `present` must be sorted.
  Checkers(const WitnessSet& witness_set, std::span<const Observer> present);

  // Returns up to `most` checkers in `contour`, from as many failure domains as there can be. None
  // shares the fate of `checked`, since it would have no part in a quorum.
  std::vector<const Checker*> Draw(const CheckTarget& target, const std::string& contour,
                                   size_t most, const Witness* checked = nullptr) const;

 private:
  std::map<std::string, std::vector<Checker>> by_contour_;
};

}  // namespace uptier
