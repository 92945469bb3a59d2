#include "engine/plan/operator_state.h"

namespace uptier {

void OperatorState::ApplyTo(Overrides& overrides, const Inventory& pops) const {
  const auto resolve = [&](const auto& named, auto& pins) {
    pins.clear();
    for (const auto& [target, pin] : named) {
      pins[target] = {pops.Find(pin.primary), pops.Find(pin.fallback)};
    }
  };
  resolve(origin_pins, overrides.origin_pins);
  resolve(region_pins, overrides.region_pins);
  overrides.deployment = std::make_shared<const Deployment>(deployment.Within(pops));
  overrides.health = std::make_shared<const Health>(health);
  overrides.down.clear();
  for (const std::string& name : drained) {
    if (const PopId pop = pops.Find(name); pop != kNoPop) overrides.down.push_back(pop);
  }
}

}  // namespace uptier
