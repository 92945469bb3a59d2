#include "model/hints.h"

#include <algorithm>

namespace uptier {

void Hints::SetZone(const Zone& zone, ByOrigin regions) {
  if (regions.empty()) {
    zones_.erase(zone);
  } else {
    zones_[zone] = std::make_shared<const ByOrigin>(std::move(regions));
  }
}

const Hints::ByOrigin& Hints::InZone(const Zone& zone) const {
  static const ByOrigin kNone;
  const auto found = zones_.find(zone);
  return found == zones_.end() ? kNone : *found->second;
}

string_view Hints::Find(const OriginId& origin) const {
  const ByOrigin& regions = InZone(origin.zone);
  const auto found = regions.find(Key(origin));
  return found == regions.end() ? string_view() : found->second;
}

size_t Hints::CountZonesWith(IpAddress address) const {
  return std::ranges::count_if(zones_,
                               [&](const auto& zone) { return zone.second->contains({address}); });
}

void Hints::ForEach(absl::FunctionRef<void(const OriginId&, const std::string&)> visit) const {
  for (const auto& [zone, regions] : zones_) {
    for (const auto& [key, region] : *regions) visit({key.address, zone, key.hostname}, region);
  }
}

}  // namespace uptier
