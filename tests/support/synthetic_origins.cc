#include "tests/support/synthetic_origins.h"

#include <memory>
#include <utility>

#include "absl/strings/str_split.h"

namespace uptier {

Scenario WithTimings(string_view first_bytes, string_view zone, Scenario scenario) {
  for (const string_view pair : absl::StrSplit(first_bytes, ' ')) {
    const std::pair<string_view, string_view> parts = absl::StrSplit(pair, '=');
    scenario.Probe(kTimedFrontDoor, absl::StrCat(parts.first, "=1"),
                   absl::StrCat(",", zone, ",", parts.second));
  }
  return scenario;
}

Zone ShopZone() { return Zone::Parse("shop").value(); }

NamedOrigin ShopOrigin(std::vector<Member> members, const std::string& hostname) {
  return {Normalize({ShopZone(), hostname, std::move(members)}, Catalogue::BuiltIn()).value()};
}

Plan PlanWithOrigin(const Plan& plan, const NamedOrigin& origin) {
  Overrides overrides = plan.overrides();
  overrides.origins.Put(origin);
  return plan.With(std::move(overrides), plan.version() + 1);
}

Plan PlanWithHealth(const Plan& plan, const Health& health) {
  Overrides overrides = plan.overrides();
  overrides.health = std::make_shared<const Health>(health);
  return plan.With(std::move(overrides), plan.version() + 1);
}

Plan PlanWithDeployment(const Plan& plan, const Deployment& deployment) {
  Overrides overrides = plan.overrides();
  overrides.deployment = std::make_shared<const Deployment>(deployment);
  return plan.With(std::move(overrides), plan.version() + 1);
}

}  // namespace uptier
