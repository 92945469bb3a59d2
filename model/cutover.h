// The change from hand-picked parent caches to uptier's upper tiers.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/origin_id.h"

namespace uptier {

// Which misses a hand-picked parent takes. An empty field stands for any.
struct ParentScope {
  std::string hostname;
  Zone zone;         // Empty if there is a hostname, which implies it.
  std::string edge;  // A PoP.

  auto operator<=>(const ParentScope&) const = default;
};

// PoPs. With no primary, the misses go straight to the origin.
struct Parents {
  std::string primary;
  std::string fallback;

  bool operator==(const Parents&) const = default;
};

// It concerns named origins only. PoPs are kept by name, in lower case, since this outlives any one
// inventory. As it is first made, everything is enabled.
struct Cutover {
  std::map<ParentScope, Parents> parents;

  // A zone or a PoP that is turned off wins over one that is turned on, and either over `percent`.
  std::map<Zone, bool> zones;
  std::map<std::string, bool> pops;
  uint32_t percent = 100;  // Of hostnames. Raising it never takes one back.

  // `edge` may be empty.
  bool Enables(const OriginId& origin, string_view edge) const;

  // From the narrowest scope that applies: hostname before zone, and either before edge.
  Parents ParentsOf(const OriginId& origin, string_view edge) const;

  bool operator==(const Cutover&) const = default;
};

}  // namespace uptier
