// The operator's standing orders.

#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/plan/overrides.h"

namespace uptier {

struct NamedPin {
  std::string primary;
  std::string fallback;  // May be empty.

  bool operator==(const NamedPin&) const = default;
};

// PoPs are kept by name, since controls outlive any one inventory.
struct OperatorState {
  std::map<OriginId, NamedPin> origin_pins;
  std::map<std::string, NamedPin> region_pins;
  std::set<std::string> drained;
  Deployment deployment;
  Health health;        // The witnesses keep this one.
  bool frozen = false;  // The plan ignores new probes and ranges.

  // Puts them into `overrides`, passing over PoPs that `pops` no longer has.
  void ApplyTo(Overrides& overrides, const Inventory& pops) const;

  bool operator==(const OperatorState&) const = default;
};

}  // namespace uptier
