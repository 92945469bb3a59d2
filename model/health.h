// What the witnesses have found, as a plan holds it. PoPs and contours are named in lower case,
// since it outlives any one inventory.

#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "base/status.h"

namespace uptier {

// Why a PoP takes no misses.
enum class Outage : uint8_t {
  kDown,      // A quorum cannot reach it.
  kIsolated,  // It says that it has lost all its peers.
  kUnproven,  // It is new, and has yet to be reached.
};

// "down", "unfit" or "unproven".
constexpr const char* Name(Outage outage) {
  return outage == Outage::kDown ? "down" : outage == Outage::kIsolated ? "unfit" : "unproven";
}

// One edge cannot reach an upper tier.
struct Cut {
  std::string edge;
  std::string upper_tier;

  auto operator<=>(const Cut&) const = default;
};

struct Health {
  std::map<std::string, Outage> pops;
  std::set<Cut> cuts;

  // Contours where most PoPs look down. That is more likely a fault of the checks, and the rest
  // could not take the load, so nothing moves.
  std::set<std::string> alarmed;

  // Contours with witnesses enough to vouch for a newcomer.
  std::set<std::string> witnessed;

  void Forget(const std::string& pop) {
    pops.erase(pop);
    std::erase_if(cuts, [&](const Cut& cut) { return cut.upper_tier == pop; });
  }

  bool operator==(const Health&) const = default;
};

}  // namespace uptier
