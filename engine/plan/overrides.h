// The *overrides* are all that a plan is made from besides the measurements: what customers and the
// operator have asked for, and the state that the service carries from plan to plan.

#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/plan/decision.h"
#include "engine/plan/pins.h"
#include "engine/plan/sticky_choices.h"
#include "model/deployment.h"
#include "model/health.h"
#include "model/hints.h"
#include "model/named_origin.h"

namespace uptier {

// A customer's settings, which take precedence over every rule, pins included.
struct ZoneSettings {
  bool tiered_caching = true;  // Off sends every edge to the origin.
  bool smart_topology = true;  // Off spreads every origin.
  bool regional_tier = false;  // On lets far edges ask a hub first.

  bool operator==(const ZoneSettings&) const = default;
};

struct Overrides {
  Hints hints;
  Registry origins;
  // The nodes and the cut-over. Every node's PoP must be in the inventory: see Deployment::Within.
  std::shared_ptr<const Deployment> deployment = std::make_shared<Deployment>();
  // Last round's choices. The service computes them, and they are not configured.
  std::shared_ptr<const StickyChoices> choices = std::make_shared<StickyChoices>();
  // What the witnesses have found. The service computes this too.
  std::shared_ptr<const Health> health = std::make_shared<Health>();
  // The PoPs that the operator has drained, or listed as down.
  std::vector<PopId> down;
  PersistentMap<Zone, ZoneSettings> zone_settings;  // Only zones that have changed a setting.
  OriginPins origin_pins;
  std::map<std::string, Pin> region_pins;

  ZoneSettings SettingsOf(const Zone& zone) const {
    const ZoneSettings* found = zone_settings.Find(zone);
    return found == nullptr ? ZoneSettings() : *found;
  }

  bool AnyZoneUsesHubs() const {
    for (const auto& [zone, values] : zone_settings) {
      if (values.regional_tier) return true;
    }
    return false;
  }

  // Returns the zones that have a hint, a named origin, or a changed setting.
  std::set<Zone> Zones() const {
    std::set<Zone> zones;
    hints.ForEach([&](const OriginId& origin, const std::string&) { zones.insert(origin.zone); });
    for (const Registry::Entry& origin : origins.all()) zones.insert(origin->registration.zone);
    for (const auto& [zone, values] : zone_settings) zones.insert(zone);
    return zones;
  }
};

}  // namespace uptier
