// The origins that a plan lists.

#include <algorithm>
#include <iterator>

#include "base/runs.h"
#include "engine/plan/plan.h"

namespace uptier {

std::vector<OriginId> Plan::HintedAndPinnedAddresses() const {
  std::vector<OriginId> origins;
  overrides_->hints.ForEach([&](const OriginId& origin, const std::string&) {
    if (!origin.named()) origins.push_back(origin);
  });
  for (const auto& [origin, pin] : overrides_->origin_pins.all()) {
    if (!origin.named()) origins.push_back(origin);
  }
  return origins;
}

std::vector<OriginId> Plan::DefaultEntries() const {
  std::vector<OriginId> entries = {{AnyAddress()}};
  for (const auto& [zone, zone_settings] : overrides_->zone_settings)
    entries.push_back({AnyAddress(), zone});
  return entries;
}

std::vector<OriginId> Plan::DeclaredAddressEntries() const {
  std::vector<OriginId> entries = HintedAndPinnedAddresses();
  std::ranges::move(DefaultEntries(), std::back_inserter(entries));
  SortAndDeduplicate(entries);
  return entries;
}

std::vector<OriginId> Plan::Origins() const {
  std::vector<OriginId> origins = overrides_->origins.IdsIn({});
  std::ranges::move(HintedAndPinnedAddresses(), std::back_inserter(origins));
  SortAndDeduplicate(origins);

  // The probed addresses are already sorted, and may be millions, so they are merged in.
  const auto others = std::ssize(origins);
  origins.reserve(origins.size() + measurements_->probes().addresses.size());
  for (const ProbedAddress& probed : measurements_->probes().addresses) {
    origins.push_back({probed.address});
    for (const ZoneUse& use : probed.zones) {
      if (use.timed) origins.push_back({probed.address, use.zone});
    }
  }
  std::inplace_merge(origins.begin(), origins.begin() + others, origins.end());
  origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
  return origins;
}

std::vector<OriginId> Plan::Entries() const {
  std::vector<OriginId> entries = Origins();
  const auto origins = std::ssize(entries);
  std::ranges::move(DefaultEntries(), std::back_inserter(entries));
  std::inplace_merge(entries.begin(), entries.begin() + origins, entries.end());
  return entries;
}

bool Plan::Lists(const OriginId& origin) const {
  if (origin.named()) return overrides_->origins.Find(origin) != nullptr;
  if (origin.address == AnyAddress()) {
    return origin.zone.empty() || overrides_->zone_settings.contains(origin.zone);
  }
  if (!overrides_->hints.Find(origin).empty() || overrides_->origin_pins.all().contains(origin)) {
    return true;
  }
  const ProbedAddress* probed = measurements_->probes().Find(origin.address);
  if (probed == nullptr || origin.zone.empty()) return probed != nullptr;
  const ZoneUse* use = probed->UseBy(origin.zone);
  return use != nullptr && use->timed;
}

std::vector<OriginId> Plan::OriginsOf(const Zone& zone) const {
  std::vector<OriginId> origins = overrides_->origins.IdsIn(zone);
  for (const auto& [key, region] : overrides_->hints.InZone(zone)) {
    if (!key.named()) origins.push_back({key.address, zone});
  }
  for (const auto& [origin, pin] : overrides_->origin_pins.all()) {
    if (origin.zone == zone && !origin.named()) origins.push_back({origin.address, zone});
  }
  for (const ProbedAddress& probed : measurements_->probes().addresses) {
    if (probed.UseBy(zone) != nullptr) origins.push_back({probed.address, zone});
  }
  SortAndDeduplicate(origins);
  return origins;
}

}  // namespace uptier
