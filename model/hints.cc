#include "model/hints.h"

namespace uptier {

void Hints::Set(const OriginId& origin, const std::string& region) {
  if (Find(origin) == region) return;
  ByOrigin regions = InZone(origin.zone);
  size_ -= regions.size();
  region.empty() ? regions.Erase(Key(origin)) : regions.Set(Key(origin), region);
  size_ += regions.size();
  regions.empty() ? zones_.Erase(origin.zone) : zones_.Set(origin.zone, regions);
  if (!origin.named()) region.empty() ? addresses_.Erase(origin) : addresses_.Set(origin);
}

const Hints::ByOrigin& Hints::InZone(const Zone& zone) const {
  static const ByOrigin kNone;
  const ByOrigin* found = zones_.Find(zone);
  return found == nullptr ? kNone : *found;
}

string_view Hints::Find(const OriginId& origin) const {
  const ByOrigin& regions = InZone(origin.zone);
  const std::string* found = regions.empty() ? nullptr : regions.Find(Key(origin));
  return found == nullptr ? string_view() : *found;
}

std::vector<OriginId> Hints::IdsAt(IpAddress address) const {
  std::vector<OriginId> ids;
  for (const auto& [id, none] : addresses_.From({address})) {
    if (id.address != address) break;
    ids.push_back(id);
  }
  return ids;
}

void Hints::ForEach(absl::FunctionRef<void(const OriginId&, const std::string&)> visit) const {
  for (const auto& [zone, regions] : zones_) {
    for (const auto& [key, region] : regions) visit({key.address, zone, key.hostname}, region);
  }
}

}  // namespace uptier
