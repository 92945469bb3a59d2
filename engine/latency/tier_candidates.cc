#include "engine/latency/tier_candidates.h"

#include <algorithm>
#include <limits>

#include "engine/policy.h"

namespace uptier {
namespace {

struct LocatedPop {
  PopId pop;
  const Location* location;
};

// Returns an even sample of the contour's PoPs that have a location and, if `tier` is set, are of
// that tier.
std::vector<LocatedPop> SampleLocated(const Inventory& pops,
                                      std::span<const std::optional<Location>> locations,
                                      ContourId contour, std::optional<int> tier) {
  std::vector<LocatedPop> located;
  for (PopId id = 0; id < pops.size(); ++id) {
    const Pop& pop = pops[id];
    if (locations[id] && pops.ContourOf(id) == contour && pop.tier == tier.value_or(pop.tier)) {
      located.push_back({id, &*locations[id]});
    }
  }
  if (located.size() <= kMostPopsWeighed) return located;
  std::vector<LocatedPop> sample(kMostPopsWeighed);
  for (size_t i = 0; i < sample.size(); ++i)
    sample[i] = located[i * located.size() / sample.size()];
  return sample;
}

// Returns up to `wanted` of `candidates` by greedy k-median: each pick is the PoP that most
// shortens the edges' total distance to their nearest pick.
std::vector<PopId> BestPlaced(const std::vector<LocatedPop>& edges,
                              std::vector<LocatedPop> candidates, size_t wanted) {
  std::vector<double> nearest_km(edges.size(), std::numeric_limits<double>::infinity());
  const auto km_with = [&](const LocatedPop& pick, size_t edge) {
    return std::min(nearest_km[edge], pick.location->KmTo(*edges[edge].location));
  };

  std::vector<PopId> order;
  while (!candidates.empty() && order.size() < wanted) {
    std::vector<double> total_km(candidates.size());
    for (size_t i = 0; i < candidates.size(); ++i) {
      for (size_t edge = 0; edge < edges.size(); ++edge) {
        total_km[i] += km_with(candidates[i], edge);
      }
    }
    const auto best = candidates.begin() + (std::ranges::min_element(total_km) - total_km.begin());
    for (size_t edge = 0; edge < edges.size(); ++edge) nearest_km[edge] = km_with(*best, edge);
    order.push_back(best->pop);
    candidates.erase(best);
  }

  return order;
}

}  // namespace

TierCandidates TierCandidates::Of(const Inventory& pops,
                                  std::span<const std::optional<Location>> locations,
                                  ContourId contour, int tier, const Policy& policy) {
  const std::vector<PopId> picked = BestPlaced(
      SampleLocated(pops, locations, contour, std::nullopt),
      SampleLocated(pops, locations, contour, tier), kPlacedPerSpreadMember * policy.spread_size);
  TierCandidates candidates = {picked};
  for (PopId id = 0; id < pops.size(); ++id) {
    if (pops[id].tier != tier || pops.ContourOf(id) != contour) continue;
    if (std::ranges::count(picked, id) == 0) candidates.spread_order.push_back(id);
    if (locations[id]) candidates.located.emplace_back(id, *locations[id]);
  }
  return candidates;
}

}  // namespace uptier
