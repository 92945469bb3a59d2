// The witnesses' rulings, in words.

#pragma once

#include <string>

#include "engine/health/evaluator.h"

namespace uptier {

struct TransitionText {
  std::string kind;  // Such as "pop.down". Empty for a ruling that is only bookkeeping.
  std::string subject;
  std::string action;
  std::string evidence;
};

TransitionText Describe(const HealthTransition& transition, const Inventory& pops);

// "the fleet" or "contour NAME".
std::string DescribeContour(const std::string& contour);

}  // namespace uptier
