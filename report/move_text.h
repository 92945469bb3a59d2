// A move of upper tiers, in words.

#pragma once

#include <string>

#include "engine/plan/diff.h"

namespace uptier {

// Returns "IAD, then ORD", "spread over FRA and IAD" or "none".
std::string Describe(const NamedTiers& tiers);

// Returns why `plan`, the later of the two, chose as it did, as in "by probe: IAD costs 1.2 ms, and
// ORD costs 20.1 ms".
std::string WhyMoved(const Move& move, const Plan& plan);

}  // namespace uptier
