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

// "0.42 ms", "12.3 ms".
std::string Ms(double milliseconds);

// "15,072 km".
std::string Km(double kilometres);

// "aws:us-east-1 (Ashburn)".
std::string Describe(const Region& region);

// Follows a PoP's name: "is down".
string_view Describe(Ineligibility ineligibility);

// "ORD reaches it in 1.1 ms and SIN in 1.4 ms, but ...".
std::string Describe(const Conflict& conflict, string_view target, const Inventory& pops);

// One sentence on why a PoP's location is doubted.
std::string Describe(const Suspect& suspect, const Inventory& pops);

std::vector<string_view> Names(std::span<const PopId> ids, const Inventory& pops);

// "A", "A and B", "A, B and C".
std::string JoinWithAnd(std::span<const string_view> items);

// The same, but "A, B and 7 others" past `most`.
std::string SomeOf(std::vector<string_view> items, size_t most);

}  // namespace uptier
