// The *cut-over* is the gradual change from *parents*, which are upper tiers picked by hand, to
// uptier's choices. An origin is *enabled* at an edge once that edge follows uptier for it.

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

// The names of two hand-picked PoPs. With no primary, the misses go straight to the origin.
struct Parents {
  std::string primary;
  std::string fallback;

  bool operator==(const Parents&) const = default;
};

// The state of the cut-over, which concerns named origins only. By default everything is enabled.
// PoPs are kept by name, in lower case, since the cut-over outlives any one inventory.
struct Cutover {
  std::map<ParentScope, Parents> parents;

  // The zones and edges that are turned on or off. Off wins over on, and either over `percent`.
  std::map<Zone, bool> zones;
  std::map<std::string, bool> pops;
  // The share of hostnames that are enabled. Raising it never disables one.
  uint32_t percent = 100;

  // Returns whether `edge` follows uptier for `origin`. `edge` may be empty, for none in
  // particular.
  bool Enables(const OriginId& origin, string_view edge) const;

  // Returns the parents of the narrowest scope that applies, or none. A hostname is narrower than a
  // zone, and either is narrower than an edge.
  Parents ParentsOf(const OriginId& origin, string_view edge) const;

  bool operator==(const Cutover&) const = default;
};

}  // namespace uptier
