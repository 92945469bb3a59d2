#include "service/planning/regions_in_use.h"

#include <vector>

namespace uptier {

std::set<std::string> RegionsInUse(const Plan& before, const Plan& after) {
  const Overrides& overrides = after.overrides();
  const Catalogue& catalogue = after.catalogue();
  std::vector<bool> in_use(catalogue.size());
  const auto add = [&](RegionId region) {
    if (region != kNoRegion) in_use[region] = true;
  };
  const auto add_address = [&](IpAddress address) {
    if (const Range* range = after.measurements().ranges().Find(address)) add(range->region);
  };
  for (const Plan* plan : {&before, &after}) {
    for (const auto& [region, pin] : plan->overrides().region_pins) add(catalogue.Find(region));
  }
  overrides.hints.ForEach(
      [&](const OriginId&, const std::string& region) { add(catalogue.Find(region)); });
  for (const Registry::Entry& origin : overrides.origins.all()) {
    add(catalogue.Find(origin->registration.BucketRegion()));
    for (const Server& server : origin->Servers()) add_address(server.address);
  }

  std::set<std::string> names;
  for (RegionId region = 0; region < catalogue.size(); ++region) {
    if (in_use[region] || after.measurements().HasProbedAddress(region))
      names.insert(catalogue[region].name);
  }
  return names;
}

}  // namespace uptier
