#include "engine/latency/spread.h"

#include <algorithm>
#include <limits>

namespace uptier {
namespace {

// Bounds the work for an inventory of thousands.
constexpr size_t kMostPopsWeighed = 400;

struct Site {
  PopId pop;
  const Location* location;
};

// An even sample of the contour's located PoPs that are of `tier`, or of any.
std::vector<Site> SampleSites(const Inventory& pops, ContourId contour, std::optional<int> tier) {
  std::vector<Site> sites;
  for (PopId id = 0; id < pops.size(); ++id) {
    const Pop& pop = pops[id];
    if (pop.location && pops.ContourOf(id) == contour && pop.tier == tier.value_or(pop.tier)) {
      sites.push_back({id, &*pop.location});
    }
  }
  if (sites.size() <= kMostPopsWeighed) return sites;
  std::vector<Site> sample(kMostPopsWeighed);
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = sites[i * sites.size() / sample.size()];
  return sample;
}

// Greedy k-median: each pick is the PoP that most shortens the edges' way to their nearest pick.
std::vector<PopId> BestPlaced(const std::vector<Site>& edges, std::vector<Site> candidates,
                              size_t wanted) {
  std::vector<double> nearest_km(edges.size(), std::numeric_limits<double>::infinity());
  const auto km_with = [&](const Site& pick, size_t edge) {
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

Anchors Anchors::Of(const Inventory& pops, ContourId contour, int tier, const Policy& policy) {
  const std::vector<PopId> picked =
      BestPlaced(SampleSites(pops, contour, std::nullopt), SampleSites(pops, contour, tier),
                 2 * policy.spread_size);
  Anchors anchors = {picked};
  for (PopId id = 0; id < pops.size(); ++id) {
    if (pops[id].tier != tier || pops.ContourOf(id) != contour) continue;
    if (std::ranges::count(picked, id) == 0) anchors.spread_order.push_back(id);
    if (pops[id].location) anchors.sites.emplace_back(id, *pops[id].location);
  }
  return anchors;
}

}  // namespace uptier
