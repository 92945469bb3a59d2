// The sections of an explanation, each a list of short paragraphs.

#pragma once

#include <string>
#include <vector>

#include "engine/explain/explanation.h"
#include "engine/plan/plan.h"

namespace uptier {

using Paragraphs = std::vector<std::string>;

// Returns the section "Its addresses", which is empty unless the origin is named.
Paragraphs Addresses(const Explanation& why, const Plan& plan);
// Returns the section "Why".
Paragraphs Reasons(const Explanation& why, const Plan& plan);
// Returns the part of "Why" that is about first-byte timings, which is empty if there are none.
Paragraphs TimingReasons(const Explanation& why, const Inventory& pops);
// Returns the section "Hubs", for `edge` or with kNoPop for every edge that has one. It is empty
// unless the zone has a regional tier.
Paragraphs HubReasons(const Explanation& why, const Plan& plan, PopId edge);
// Returns the section "What came second".
Paragraphs Alternatives(const Explanation& why, const Plan& plan);
// Returns the section "What you can do".
Paragraphs Advice(const Explanation& why, const Plan& plan);

}  // namespace uptier
