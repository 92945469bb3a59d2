#include "engine/explain/cutover_preview.h"

#include <numeric>

#include "base/runs.h"
#include "engine/latency/round_trip.h"
#include "engine/plan/pool.h"
#include "engine/plan/route.h"

namespace uptier {
namespace {

std::vector<PopId> Edges(const Plan& plan) {
  std::vector<PopId> edges;
  for (const auto& [name, node] : plan.deployment().nodes)
    edges.push_back(plan.pops().Find(node.pop));
  SortAndDeduplicate(edges);
  if (edges.empty()) {
    edges.resize(plan.pops().size());
    std::iota(edges.begin(), edges.end(), 0);
  }
  return edges;
}

// Returns the origin's placements. Hints and buckets' regions fill in only where probes place
// nothing, since probes are a better guide to the gain.
std::vector<Placement> BestKnownPlacements(const NamedOrigin& origin, const Decision& decision,
                                           const Plan& plan) {
  std::vector<Placement> placements = Placements(origin, origin.GroupFor(plan.contour_name()),
                                                 plan.measurements(), Hints(), plan.choices());
  const bool declared = decision.basis == Basis::kHint || decision.basis == Basis::kBucket;
  for (Placement& placement : placements) {
    if (declared && !placement.nearest) placement.declared = decision.region;
  }
  return placements;
}

// `first_hops` has an element for each of `edges`, which is kNoPop if that edge goes to the origin.
// So has `shares`, whose sum is 1.
MissPaths Measure(std::span<const PopId> edges, std::span<const PopId> first_hops,
                  std::span<const double> shares, std::span<const Placement> placements,
                  const Measurements& measurements) {
  MissPaths paths = {.to_origin_ms = 0, .miss_ms = 0};
  std::set<PopId> fetchers;
  for (size_t i = 0; i < edges.size(); ++i) {
    if (first_hops[i] != kNoPop) paths.upper_tiers.push_back(first_hops[i]);
    const PopId fetcher = first_hops[i] == kNoPop ? edges[i] : first_hops[i];
    fetchers.insert(fetcher);
    const std::optional<double> first = RoundTripMs(edges[i], fetcher, measurements);
    const std::optional<double> second = MeanCostMs(fetcher, placements, measurements);
    if (first && second && paths.miss_ms) {
      *paths.to_origin_ms += *second * shares[i];
      *paths.miss_ms += (*first + *second) * shares[i];
    } else if (shares[i] > 0) {
      paths.to_origin_ms = paths.miss_ms = std::nullopt;
    }
  }
  SortAndDeduplicate(paths.upper_tiers);
  paths.fetchers = fetchers.size();
  return paths;
}

}  // namespace

CutoverPreview PreviewCutover(const NamedOrigin& origin, const Plan& plan,
                              const std::map<PopId, uint64_t>& misses) {
  const std::vector<PopId> edges = Edges(plan);
  const Decision decision = plan.Decide(origin.id());
  CutoverPreview preview = {.edges = edges.size()};
  std::vector<PopId> today;
  std::vector<PopId> proposed;
  std::vector<double> shares;
  for (const PopId edge : edges) {
    const uint64_t at_edge = misses.contains(edge) ? misses.at(edge) : 0;
    preview.misses += at_edge;
    shares.push_back(static_cast<double>(at_edge));
    today.push_back(plan.ParentsOf(origin.id(), edge).primary);
    const Plan& own = plan.For(edge);
    const UpperTiers tiers = &own == &plan ? decision.tiers : own.Decide(origin.id()).tiers;
    proposed.push_back(RouteFrom(edge, tiers, plan.measurements()).primary);
    preview.edges_changed += today.back() != proposed.back() ? 1 : 0;
    preview.edges_enabled +=
        plan.deployment().cutover.Enables(origin.id(), plan.pops()[edge].name) ? 1 : 0;
  }
  for (double& share : shares) {
    share = preview.misses > 0 ? share / static_cast<double>(preview.misses)
                               : 1 / static_cast<double>(edges.size());
  }
  const std::vector<Placement> placements = BestKnownPlacements(origin, decision, plan);
  preview.today = Measure(edges, today, shares, placements, plan.measurements());
  preview.proposed = Measure(edges, proposed, shares, placements, plan.measurements());
  return preview;
}

}  // namespace uptier
