#include "probes/sample_series.h"

#include <algorithm>

namespace uptier {

size_t SampleSeries::size() const {
  size_t count = entries.size() + zones.size();
  for (const auto& [zone, timed] : timings) count += timed.size();
  return count;
}

void SampleSeries::AddZone(const ZoneEntry& entry) {
  const auto zone_of = [](const ZoneEntry& known) -> const Zone& { return known.use.zone; };
  auto known = std::ranges::lower_bound(zones, entry.use.zone, {}, zone_of);
  if (known == zones.end() || known->use.zone != entry.use.zone) known = zones.insert(known, entry);
  known->use.zone.MergeSpelling(entry.use.zone);
  known->use.timed |= entry.use.timed;
  known->unix_seconds = std::max(known->unix_seconds, entry.unix_seconds);
}

void SampleSeries::AddTimings(const Zone& zone, std::span<const Entry> timed) {
  auto known = std::ranges::lower_bound(timings, zone, {},
                                        [](const auto& own) -> const Zone& { return own.first; });
  if (known == timings.end() || known->first != zone) known = timings.insert(known, {zone, {}});
  known->first.MergeSpelling(zone);
  known->second.insert(known->second.end(), timed.begin(), timed.end());
}

void SampleSeries::Add(const SampleSeries& other) {
  entries.insert(entries.end(), other.entries.begin(), other.entries.end());
  for (const ZoneEntry& zone : other.zones) AddZone(zone);
  for (const auto& [zone, timed] : other.timings) AddTimings(zone, timed);
}

void SampleSeries::EraseByTime(absl::FunctionRef<bool(uint32_t unix_seconds)> unwanted) {
  const auto is_unwanted = [&](const auto& entry) { return unwanted(entry.unix_seconds); };
  std::erase_if(entries, is_unwanted);
  std::erase_if(zones, is_unwanted);
  for (auto& [zone, timed] : timings) std::erase_if(timed, is_unwanted);
  std::erase_if(timings, [](const auto& timed) { return timed.second.empty(); });
}

}  // namespace uptier
