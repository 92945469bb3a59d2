// A *witness* checks whether PoPs and origins can be reached. Witnesses that share a facility or a
// network are one *failure domain*, and count as one.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/policy.h"
#include "model/inventory.h"

namespace uptier {

// A PoP, however many of its nodes check, or a *lone witness*: an agent outside the fleet.
struct Witness {
  std::string name;
  std::string facility;  // In lower case.
  std::string contour;   // In lower case.
  uint32_t asn = 0;      // 0 counts as a network that no other witness shares.
  bool ipv6 = true;
  bool in_fleet = false;

  // Returns whether one fault could isolate both witnesses.
  bool SharesFateWith(const Witness& other) const {
    return facility == other.facility || (asn != 0 && asn == other.asn);
  }
};

// All witnesses, by name in lower case.
using WitnessSet = std::map<std::string, Witness>;

// Returns a witness for each PoP, and those of `outside` whose names no PoP has.
WitnessSet MakeWitnessSet(const Inventory& pops, std::span<const Witness> outside);

// Returns the number of the witnesses' facilities or of their networks, whichever is smaller.
size_t CountFailureDomains(std::span<const Witness* const> witnesses);

}  // namespace uptier
