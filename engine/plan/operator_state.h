// The *operator state* is what the operator has set while the service runs: the pins of
// regions, drains, the deployment and the freeze. The witnesses' health is kept with it. The pins
// of origins are not, since there may be any number of them.

#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/plan/overrides.h"

namespace uptier {

// The operator state. PoPs are kept by name, since the state outlives any one inventory.
struct OperatorState {
  std::map<std::string, NamedPin> region_pins;
  std::set<std::string> drained;
  Deployment deployment;
  Health health;        // Set by health transitions, not by the operator.
  bool frozen = false;  // The plan ignores new probes and ranges.

  // Replaces the region pins, drains, deployment and health in `overrides`, leaving out the PoPs
  // that `pops` no longer has.
  void ApplyTo(Overrides& overrides, const Inventory& pops) const;

  bool operator==(const OperatorState&) const = default;
};

}  // namespace uptier
