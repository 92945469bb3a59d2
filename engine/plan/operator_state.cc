#include "engine/plan/operator_state.h"

namespace uptier {

void OperatorState::ApplyTo(Overrides& overrides, const Inventory& pops) const {
  overrides.region_pins.clear();
  for (const auto& [region, pin] : region_pins) overrides.region_pins[region] = pin.In(pops);
  overrides.deployment = std::make_shared<const Deployment>(deployment.Within(pops));
  overrides.health = std::make_shared<const Health>(health);
  overrides.down.clear();
  for (const std::string& name : drained) {
    if (const PopId pop = pops.Find(name); pop != kNoPop) overrides.down.push_back(pop);
  }
}

}  // namespace uptier
