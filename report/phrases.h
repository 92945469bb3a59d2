// Figures and facts in words, the same wherever they appear.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/anycast/light.h"
#include "engine/anycast/vetting.h"
#include "engine/plan/eligibility.h"
#include "ipranges/catalogue.h"

namespace uptier {

// Returns a time such as "0.42 ms" or "12.3 ms".
std::string Ms(double milliseconds);

// Returns a distance such as "15,072 km".
std::string Km(double kilometres);

// Returns a region with its city, such as "aws:us-east-1 (Ashburn)".
std::string Describe(const Region& region);

// Returns words to follow a PoP's name, such as "is drained", or "" for kNone.
string_view Describe(Ineligibility ineligibility);

// Returns sentences such as "ORD reaches it in 1.1 ms and SIN in 1.4 ms. The two are ...", where
// `target` is "it".
std::string Describe(const Conflict& conflict, string_view target, const Inventory& pops);

// Returns a few sentences on why a PoP's location is suspect.
std::string Describe(const Suspect& suspect, const Inventory& pops);

std::vector<string_view> Names(std::span<const PopId> ids, const Inventory& pops);

// Returns "A", "A and B" or "A, B and C".
std::string JoinWithAnd(std::span<const string_view> items);

// Like JoinWithAnd, but names at most `most` items, as in "A, B and 7 others".
std::string SomeOf(std::vector<string_view> items, size_t most);

}  // namespace uptier
