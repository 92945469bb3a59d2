// Health transitions in words, for the event log.

#pragma once

#include <string>

#include "engine/health/evaluator.h"

namespace uptier {

struct TransitionText {
  // The event kind, such as "pop.down". Empty for a transition that is only bookkeeping.
  std::string kind;
  std::string subject;
  std::string action;
  std::string evidence;
};

TransitionText Describe(const HealthTransition& transition, const Inventory& pops);

// Returns "contour NAME", or "the fleet" for the empty name.
std::string DescribeContour(const std::string& contour);

}  // namespace uptier
