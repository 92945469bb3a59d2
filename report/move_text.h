// A move of upper tiers, in words.

#pragma once

#include <string>

#include "engine/plan/diff.h"

namespace uptier {

// "IAD, then ORD", "spread over FRA and IAD" or "none".
std::string Describe(const NamedTiers& tiers);

// Why `after` chose as it did: "by probe: IAD costs 1.2 ms, and ORD 20.1 ms".
std::string WhyMoved(const Move& move, const Plan& plan);

}  // namespace uptier
