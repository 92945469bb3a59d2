// The *overrides* are all that a plan is made from besides the measurements: what customers and the
// operator have asked for, and the state that the service carries from plan to plan.

#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/plan/decision.h"
#include "engine/plan/sticky_choices.h"
#include "model/deployment.h"
#include "model/health.h"
#include "model/hints.h"
#include "model/named_origin.h"

namespace uptier {

// The operator's choice of upper tiers. A PoP that cannot serve is still passed over, and the usual
// rules supply what is then missing.
struct Pin {
  PopId primary = kNoPop;
  PopId fallback = kNoPop;

  bool operator==(const Pin&) const = default;
};

// A customer's settings, which take precedence over every rule, pins included.
struct ZoneSettings {
  bool tiered_caching = true;  // Off sends every edge to the origin.
  bool smart_topology = true;  // Off spreads every origin.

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
  std::map<Zone, ZoneSettings> zone_settings;  // Only zones that have turned a setting off.
  std::map<OriginId, Pin> origin_pins;         // A pin with no zone holds for every zone.
  std::map<std::string, Pin> region_pins;

  ZoneSettings SettingsOf(const Zone& zone) const {
    const auto found = zone_settings.find(zone);
    return found == zone_settings.end() ? ZoneSettings() : found->second;
  }

  // Returns the zones that have a hint, a named origin, or a setting that is off.
  std::set<Zone> Zones() const {
    std::set<Zone> zones;
    hints.ForEach([&](const OriginId& origin, const std::string&) { zones.insert(origin.zone); });
    for (const Registry::Entry& origin : origins.all()) zones.insert(origin->registration.zone);
    for (const auto& [zone, values] : zone_settings) zones.insert(zone);
    return zones;
  }

  // Returns the origin's own pin, or else its address's pin for every zone, or else an empty pin.
  Pin PinOf(const OriginId& origin) const {
    auto found = origin_pins.find(origin);
    if (found == origin_pins.end() && !origin.named()) found = origin_pins.find({origin.address});
    return found == origin_pins.end() ? Pin() : found->second;
  }
};

}  // namespace uptier
