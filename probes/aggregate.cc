#include "probes/aggregate.h"

#include <algorithm>

namespace uptier {
namespace {

// Adds to `into` the elements of `from` whose `key` it lacks. Both must be sorted by `key`, and
// `into` stays so.
template <typename T>
void AddMissing(const std::vector<T>& from, auto key, std::vector<T>& into) {
  const auto own = static_cast<ptrdiff_t>(into.size());
  for (const T& element : from) {
    if (!std::ranges::binary_search(into.begin(), into.begin() + own, element.*key, {}, key)) {
      into.push_back(element);
    }
  }
  std::ranges::inplace_merge(into, into.begin() + own, {}, key);
}

}  // namespace

const ProbeSummary* FindSummary(std::span<const ProbeSummary> summaries, PopId pop) {
  const auto found = std::ranges::lower_bound(summaries, pop, {}, &ProbeSummary::pop);
  return found != summaries.end() && found->pop == pop ? &*found : nullptr;
}

const ZoneUse* ProbedAddress::UseBy(const Zone& zone) const {
  const auto found = std::ranges::lower_bound(zones, zone, {}, &ZoneUse::zone);
  return found != zones.end() && found->zone == zone ? &*found : nullptr;
}

const Timings* ProbedAddress::TimingsFor(const Zone& zone) const {
  const auto found = std::ranges::lower_bound(timings, zone, {}, &Timings::zone);
  if (found != timings.end() && found->zone == zone) return &*found;
  return !timings.empty() && timings.front().zone.empty() ? &timings.front() : nullptr;
}

const ProbedAddress* Aggregate::Find(IpAddress address) const {
  const auto found = std::ranges::lower_bound(addresses, address, {}, &ProbedAddress::address);
  return found != addresses.end() && found->address == address ? &*found : nullptr;
}

const ProbeSummary* Aggregate::Between(PopId from, PopId to) const {
  for (const auto& [prober, target] : {std::pair(from, to), std::pair(to, from)}) {
    const ProbeSummary* link = target < mesh.size() ? FindSummary(mesh[target], prober) : nullptr;
    if (link != nullptr && link->answered()) return link;
  }
  return nullptr;
}

Aggregate Overlay(const Aggregate& base, Aggregate newer) {
  newer.mesh.resize(std::max(newer.mesh.size(), base.mesh.size()));
  for (size_t to = 0; to < base.mesh.size(); ++to) {
    AddMissing(base.mesh[to], &ProbeSummary::pop, newer.mesh[to]);
  }
  for (ProbedAddress& probed : newer.addresses) {
    if (const ProbedAddress* older = base.Find(probed.address)) {
      AddMissing(older->summaries, &ProbeSummary::pop, probed.summaries);
      AddMissing(older->zones, &ZoneUse::zone, probed.zones);
      AddMissing(older->timings, &Timings::zone, probed.timings);
    }
  }
  AddMissing(base.addresses, &ProbedAddress::address, newer.addresses);
  return newer;
}

Aggregate RoundTripsFrom(Aggregate probes, absl::FunctionRef<bool(PopId)> wanted) {
  const auto filter = [&](std::vector<ProbeSummary>& summaries) {
    std::erase_if(summaries, [&](const ProbeSummary& summary) { return !wanted(summary.pop); });
  };
  std::ranges::for_each(probes.mesh, filter);
  for (ProbedAddress& probed : probes.addresses) {
    filter(probed.summaries);
    probed.zones.clear();
    probed.timings.clear();
  }
  std::erase_if(probes.addresses,
                [](const ProbedAddress& probed) { return probed.summaries.empty(); });
  return probes;
}

}  // namespace uptier
