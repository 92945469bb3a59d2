// The witnesses' rulings, in words.

#pragma once

#include <string>

#include "engine/health/judge.h"

namespace uptier {

struct RulingText {
  std::string kind;  // Such as "pop.down". Empty for a ruling that is only bookkeeping.
  std::string subject;
  std::string action;
  std::string evidence;
};

RulingText Describe(const Ruling& ruling, const Inventory& pops);

// "the fleet" or "contour NAME".
std::string DescribeContour(const std::string& contour);

}  // namespace uptier
