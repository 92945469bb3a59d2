// A synthetic fleet in which Oceania is far from an origin in Frankfurt, for the tests of hubs.

#pragma once

#include <functional>
#include <string>

#include "absl/strings/str_join.h"
#include "engine/plan/hubs.h"
#include "engine/plan/route.h"
#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {

// Brisbane is tier 2. The mesh is `links`, as in Scenario::probes, and the rest goes by distance.
inline Plan HubFleet(const std::string& links = "", const std::string& more_pops = "") {
  Scenario scenario = {
      .pops =
          "pop,latitude,longitude,tier\nAMS,52.3,4.8,1\nBNE,-27.4,153.1,2\n"
          "FRA,50.1,8.7,1\nGRU,-23.4,-46.5,1\nMEL,-37.7,144.8,1\nSYD,-33.9,151.2,1\n" +
          more_pops,
      .probes = links};
  scenario.add_overrides = [](Overrides& overrides, const Inventory&) {
    overrides.zone_settings.Set(ShopZone(), {.regional_tier = true});
  };
  return PlanWithOrigin(scenario.Probe("192.0.2.1", "FRA=1 AMS=8").Build(),
                        ShopOrigin({{"192.0.2.1"}}));
}

inline Plan WithChoices(const Plan& plan, const std::function<void(StickyChoices&)>& edit) {
  Overrides overrides = plan.overrides();
  StickyChoices choices = *overrides.choices;
  edit(choices);
  overrides.choices = std::make_shared<const StickyChoices>(std::move(choices));
  return plan.With(overrides, plan.version() + 1);
}

inline HubDecision HubsAt(const Plan& plan, string_view edge) {
  const PopId id = plan.pops().Find(edge);
  return HubsOf(id, plan.DecideAt(id, {.hostname = kShopHostname}), plan);
}

// Returns the edge's hubs, such as "MEL SYD", or "itself".
inline std::string HubNames(const Plan& plan, string_view edge) {
  const HubDecision hubs = HubsAt(plan, edge);
  if (hubs.verdict == HubVerdict::kIsHub) return "itself";
  return absl::StrJoin(hubs.via, " ",
                       [&](std::string* text, PopId hub) { *text += plan.pops()[hub].name; });
}

}  // namespace uptier
