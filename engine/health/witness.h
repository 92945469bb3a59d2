// Who checks whether things can be reached, and how much their word weighs.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/policy.h"
#include "model/inventory.h"

namespace uptier {

// A PoP, however many of its nodes check, or a lone agent outside the fleet.
struct Witness {
  std::string name;
  std::string facility;  // These two are in lower case.
  std::string contour;
  uint32_t asn = 0;  // 0 is a network of its own.
  bool ipv6 = true;
  bool in_fleet = false;

  // Whether one fault could blind both.
  bool SharesFateWith(const Witness& other) const {
    return facility == other.facility || (asn != 0 && asn == other.asn);
  }
};

// By name, in lower case.
using WitnessSet = std::map<std::string, Witness>;

WitnessSet MakeWitnessSet(const Inventory& pops, std::span<const Witness> outside);

// How many independent voices these are: their facilities or their networks, whichever are fewer.
size_t CountFailureDomains(std::span<const Witness* const> witnesses);

}  // namespace uptier
