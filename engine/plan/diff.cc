#include "engine/plan/diff.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "base/runs.h"
#include "engine/plan/route.h"

namespace uptier {
namespace {

// Tells whether any edge's route through a spread differs between two plans. The members of a
// spread can stay the same while an edge's nearest two change.
class SpreadRoutes {
 public:
  SpreadRoutes(const Plan& before, const Plan& after) : before_(before), after_(after) {}

  bool Differ(const UpperTiers& old_tiers, const UpperTiers& new_tiers) {
    if (new_tiers.spread.empty() || &before_.measurements() == &after_.measurements()) return false;
    const auto [known, is_new] = differ_.try_emplace(new_tiers.spread);
    for (PopId edge = 0; is_new && !known->second && edge < after_.pops().size(); ++edge) {
      const PopId old_edge = before_.pops().Find(after_.pops()[edge].name);
      known->second = old_edge != kNoPop && NearestTwo(old_edge, old_tiers, before_) !=
                                                NearestTwo(edge, new_tiers, after_);
    }
    return known->second;
  }

 private:
  static std::pair<string_view, string_view> NearestTwo(PopId edge, const UpperTiers& tiers,
                                                        const Plan& plan) {
    const Route route = RouteFrom(edge, tiers, plan.measurements());
    return {plan.pops().NameOf(route.primary), plan.pops().NameOf(route.fallback)};
  }

  const Plan& before_;
  const Plan& after_;
  std::map<std::vector<PopId>, bool> differ_;
};

auto Description(const Decision& decision, const Plan& plan) {
  return std::tuple(decision.basis, plan.catalogue().NameOf(decision.region),
                    decision.anycast.verdict, decision.anycast.instances, decision.front_door,
                    decision.hint_contradicted);
}

// Returns whether some edge has a cut to one of `tiers`. That edge has a route of its own, which is
// sent again to be safe.
bool CutFromSomeEdge(const UpperTiers& tiers, const Plan& plan) {
  return std::ranges::any_of(plan.health().cuts, [&](const Cut& cut) {
    const PopId pop = plan.pops().Find(cut.upper_tier);
    return pop != kNoPop && tiers.Has(pop);
  });
}

void AddOrigins(const Plan& before, const Plan& after, std::span<const OriginId> origins,
                size_t max_moves, PlanDiff& diff) {
  SpreadRoutes spread_routes(before, after);
  // Every named origin counts as changed where an edge's own decision may have changed while
  // DecideAt(kNoPop) has not, as for a PoP that is cut over ahead of the rest.
  const bool all_named =
      &before.pops() != &after.pops() || before.overrides().down != after.overrides().down ||
      before.health() != after.health() || before.deployment() != after.deployment() ||
      !after.deployment().cutover.pops.empty();
  for (const OriginId& origin : origins) {
    const Decision was = before.DecideAt(kNoPop, origin);
    const Decision is = after.DecideAt(kNoPop, origin);
    NamedTiers from = NamedTiers::Of(was.tiers, before.pops());
    NamedTiers to = NamedTiers::Of(is.tiers, after.pops());
    if (from != to || (origin.named() && all_named) ||
        Description(was, before) != Description(is, after) ||
        before.Lists(origin) != after.Lists(origin) || spread_routes.Differ(was.tiers, is.tiers) ||
        CutFromSomeEdge(was.tiers, before) || CutFromSomeEdge(is.tiers, after)) {
      diff.changed.push_back(origin);
    }
    const bool came_or_went = origin.named() && before.Lists(origin) != after.Lists(origin);
    if (from != to && origin.address != AnyAddress() && !came_or_went &&
        diff.moves.size() < max_moves) {
      diff.moves.push_back({origin, "", std::move(from), std::move(to), was.basis, is.basis,
                            after.general().contour()});
    }
  }
}

void AddRegions(const Plan& before, const Plan& after, size_t max_moves, PlanDiff& diff) {
  for (RegionId id = 0; id < after.catalogue().size() && diff.moves.size() < max_moves; ++id) {
    const std::string& name = after.catalogue()[id].name;
    const RegionId old_id = before.catalogue().Find(name);
    if (old_id == kNoRegion) continue;
    const RegionDecision was = before.ForRegion(old_id);
    const RegionDecision is = after.ForRegion(id);
    const Move move = {{},
                       name,
                       NamedTiers::Of(was.tiers, before.pops()),
                       NamedTiers::Of(is.tiers, after.pops()),
                       was.basis,
                       is.basis,
                       after.general().contour()};
    if (move.from != move.to) diff.moves.push_back(move);
  }
}

void ForEachSharedContour(const Plan& before, const Plan& after,
                          absl::FunctionRef<void(const Plan& was, const Plan& is)> visit) {
  for (ContourId contour = 0; contour < after.pops().contours(); ++contour) {
    const absl::StatusOr<ContourId> old =
        before.pops().RequireContour(after.pops().ContourName(contour));
    if (old.ok()) visit(before.In(*old), after.In(contour));
  }
}

bool AnyPopChangedContour(const Inventory& before, const Inventory& after) {
  for (PopId pop = 0; pop < after.size(); ++pop) {
    const PopId old = before.Find(after[pop].name);
    if (old != kNoPop && before[old].contour != after[pop].contour) return true;
  }
  return false;
}

}  // namespace

NamedTiers NamedTiers::Of(const UpperTiers& tiers, const Inventory& pops) {
  NamedTiers named = {std::string(pops.NameOf(tiers.primary)),
                      std::string(pops.NameOf(tiers.fallback))};
  for (const PopId pop : tiers.spread) named.spread.push_back(pops[pop].name);
  return named;
}

PlanDiff Diff(const Plan& before, const Plan& after, size_t max_moves) {
  std::vector<OriginId> origins;
  std::ranges::set_union(before.Entries(), after.Entries(), std::back_inserter(origins));
  PlanDiff diff;
  ForEachSharedContour(before, after, [&](const Plan& was, const Plan& is) {
    AddRegions(was, is, max_moves, diff);
    AddOrigins(was, is, origins, max_moves, diff);
  });
  if (AnyPopChangedContour(before.pops(), after.pops())) diff.changed = std::move(origins);
  if (after.pops().contours() > 1) SortAndDeduplicate(diff.changed);
  return diff;
}

std::vector<Move> MovesAmong(std::span<const OriginId> origins, const Plan& before,
                             const Plan& after, size_t max_moves) {
  PlanDiff diff;
  ForEachSharedContour(before, after, [&](const Plan& was, const Plan& is) {
    AddOrigins(was, is, origins, max_moves, diff);
  });
  return std::move(diff.moves);
}

}  // namespace uptier
