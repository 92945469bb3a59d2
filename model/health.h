// The fleet's *health* is what the witnesses have found, as a plan holds it. PoPs and contours are
// named in lower case, since the health outlives any one inventory.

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
  kDown,      // A quorum cannot reach the PoP.
  kIsolated,  // The PoP reports that it has lost all its peers.
  kUnproven,  // The PoP is new, and witnesses have yet to reach it.
};

// Returns "down", "unfit" or "unproven". "unfit" is the released spelling of isolated.
constexpr const char* Name(Outage outage) {
  return outage == Outage::kDown ? "down" : outage == Outage::kIsolated ? "unfit" : "unproven";
}

// A broken link from one edge to an upper tier that is otherwise up.
struct Cut {
  std::string edge;
  std::string upper_tier;

  auto operator<=>(const Cut&) const = default;
};

struct Health {
  std::map<std::string, Outage> pops;  // Only the PoPs that take no misses.
  std::set<Cut> cuts;

  // Contours where most PoPs look down. That is more likely a fault of the checks, and the rest
  // could not take the load, so nothing moves.
  std::set<std::string> alarmed;

  // Contours with enough witnesses to verify a new PoP or server.
  std::set<std::string> witnessed;

  // PoPs that no witness has reached since their first node was enrolled. Such a PoP may have no
  // listener for peers yet, so a failed check makes it unproven, and not down.
  std::set<std::string> unreached;

  // The nodes whose agents report that their caches cannot serve. They take no misses.
  std::set<std::string> sick_nodes;

  // Removes the outage of `pop`, and every cut to it.
  void Forget(const std::string& pop) {
    pops.erase(pop);
    std::erase_if(cuts, [&](const Cut& cut) { return cut.upper_tier == pop; });
  }

  bool operator==(const Health&) const = default;
};

}  // namespace uptier
