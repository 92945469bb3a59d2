#include "engine/plan/controls.h"

namespace uptier {

void Controls::ApplyTo(Directives& directives, const Inventory& pops) const {
  const auto resolve = [&](const auto& named, auto& pins) {
    pins.clear();
    for (const auto& [target, pin] : named) {
      pins[target] = {pops.Find(pin.primary), pops.Find(pin.fallback)};
    }
  };
  resolve(origin_pins, directives.origin_pins);
  resolve(region_pins, directives.region_pins);
  directives.deployment = std::make_shared<const Deployment>(deployment.Within(pops));
  directives.health = std::make_shared<const Health>(health);
  directives.down.clear();
  for (const std::string& name : drained) {
    if (const PopId pop = pops.Find(name); pop != kNoPop) directives.down.push_back(pop);
  }
}

}  // namespace uptier
