#include "probes/aggregate.h"

#include <algorithm>
#include <iterator>

namespace uptier {
namespace {

// Returns `own`, with the elements of `others` whose `key` it lacks. All are sorted by `key`.
template <typename T>
std::vector<T> WithMissing(std::span<const T> own, std::span<const T> others, auto key) {
  std::vector<T> all;
  std::ranges::set_union(own, others, std::back_inserter(all), {}, key, key);
  return all;
}

// Returns `probed` with the ages that it has in `probes`, which no longer grow.
ProbedAddress WithFixedAges(const Aggregate& probes, ProbedAddress probed) {
  const uint32_t seconds = probes.SecondsSince(probed);
  probed.as_of = 0;
  if (seconds == 0) return probed;
  const auto aged = [seconds](std::vector<ProbeSummary> summaries) {
    for (ProbeSummary& summary : summaries) summary.age_seconds += seconds;
    return summaries;
  };
  probed.summaries = aged(probed.summaries.Unpack().ToVector());
  std::vector<Timings> timings = probed.timings.ToVector();
  for (Timings& own : timings) own.summaries = aged(own.summaries);
  probed.timings = timings;
  return probed;
}

ProbedAddress Overlay(const ProbedAddress& base, const ProbedAddress& newer) {
  return {newer.address,
          WithMissing<ProbeSummary>(newer.summaries.Unpack(), base.summaries.Unpack(),
                                    &ProbeSummary::pop),
          WithMissing<ZoneUse>(newer.zones, base.zones, &ZoneUse::zone),
          WithMissing<Timings>(newer.timings, base.timings, &Timings::zone)};
}

}  // namespace

const ZoneUse* ProbedAddress::UseBy(const Zone& zone) const {
  const ZoneUse* found = std::ranges::lower_bound(zones, zone, {}, &ZoneUse::zone);
  return found != zones.end() && found->zone == zone ? found : nullptr;
}

const Timings* ProbedAddress::TimingsFor(const Zone& zone) const {
  const Timings* found = std::ranges::lower_bound(timings, zone, {}, &Timings::zone);
  if (found != timings.end() && found->zone == zone) return found;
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

bool SayTheSame(const Aggregate& a, const Aggregate& b) {
  const auto links_to = [](const Aggregate& probes, size_t to) {
    return to < probes.mesh.size() ? std::span(probes.mesh[to]) : std::span<const ProbeSummary>();
  };
  for (size_t to = 0; to < std::max(a.mesh.size(), b.mesh.size()); ++to) {
    if (!std::ranges::equal(links_to(a, to), links_to(b, to))) return false;
  }
  return std::ranges::equal(
      a.addresses, b.addresses, [&](const ProbedAddress& in_a, const ProbedAddress& in_b) {
        return (a.now == b.now && in_a == in_b) || WithFixedAges(a, in_a) == WithFixedAges(b, in_b);
      });
}

AddressSlice AddressSlice::Of(const Aggregate& before, const Aggregate& after, size_t first,
                              size_t end) {
  const auto bound = [&](size_t index) {
    if (index == after.addresses.size()) return before.addresses.end();
    return std::ranges::lower_bound(before.addresses, after.addresses[index].address, {},
                                    &ProbedAddress::address);
  };
  return {{first == 0 ? before.addresses.begin() : bound(first), bound(end)},
          std::span(after.addresses).subspan(first, end - first)};
}

Aggregate Overlay(const Aggregate& base, Aggregate newer) {
  newer.mesh.resize(std::max(newer.mesh.size(), base.mesh.size()));
  for (size_t to = 0; to < base.mesh.size(); ++to)
    newer.mesh[to] = WithMissing<ProbeSummary>(newer.mesh[to], base.mesh[to], &ProbeSummary::pop);
  if (base.addresses.empty()) return newer;

  std::vector<ProbedAddress> all;
  AddressSlice{base.addresses, newer.addresses}.ForEach(
      [&](const ProbedAddress* older, const ProbedAddress* own) {
        if (older == nullptr) {
          all.push_back(*own);
        } else if (own == nullptr) {
          all.push_back(WithFixedAges(base, *older));
        } else {
          all.push_back(Overlay(WithFixedAges(base, *older), WithFixedAges(newer, *own)));
        }
      });
  newer.addresses = std::move(all);
  return newer;
}

Aggregate RoundTripsFrom(Aggregate probes, absl::FunctionRef<bool(PopId)> wanted) {
  const auto filter = [&](std::vector<ProbeSummary>& summaries) {
    std::erase_if(summaries, [&](const ProbeSummary& summary) { return !wanted(summary.pop); });
  };
  std::ranges::for_each(probes.mesh, filter);
  for (ProbedAddress& probed : probes.addresses) {
    std::vector<ProbeSummary> summaries = probed.summaries.Unpack().ToVector();
    filter(summaries);
    probed = WithFixedAges(probes, {probed.address, summaries, {}, {}, probed.as_of});
  }
  std::erase_if(probes.addresses,
                [](const ProbedAddress& probed) { return probed.summaries.empty(); });
  return probes;
}

}  // namespace uptier
