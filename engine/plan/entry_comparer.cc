#include "engine/plan/entry_comparer.h"

#include <algorithm>
#include <tuple>

#include "engine/plan/diff.h"
#include "engine/plan/route.h"

namespace uptier {
namespace {

auto Description(const Decision& decision, const Plan& plan) {
  return std::tuple(decision.basis, plan.catalogue().NameOf(decision.region),
                    decision.anycast.verdict, decision.anycast.instances, decision.front_door,
                    decision.hint_contradicted);
}

// Returns whether some edge has a cut to one of the decision's upper tiers. That edge has a route
// of its own, which is sent again to be safe.
bool CutFromSomeEdge(const Decision& decision, const Plan& plan) {
  return std::ranges::any_of(plan.health().cuts, [&](const Cut& cut) {
    const PopId pop = plan.pops().Find(cut.upper_tier);
    return pop != kNoPop && decision.tiers.Has(pop);
  });
}

// It decides which PoPs sample a placed origin: see miss_timing.h.
const std::vector<PopId>& SpreadOrder(const Plan& plan) {
  return plan.measurements().candidates(plan.general().contour()).spread_order;
}

std::pair<string_view, string_view> NearestTwo(PopId edge, const UpperTiers& tiers,
                                               const Plan& plan) {
  const Route route = RouteFrom(edge, tiers, plan.measurements());
  return {plan.pops().NameOf(route.primary), plan.pops().NameOf(route.fallback)};
}

}  // namespace

EntryComparer::EntryComparer(const Plan& before, const Plan& after)
    : before_(before),
      after_(after),
      every_site_may_differ_(&before.pops() != &after.pops()),
      outages_differ_(before.health() != after.health()),
      parents_may_differ_(outages_differ_ || before.overrides().down != after.overrides().down),
      samplers_may_differ_(SpreadOrder(before) != SpreadOrder(after)) {
  const Deployment& was = before.deployment();
  const Deployment& is = after.deployment();
  for (const auto& [pop, enabled] : is.cutover.pops)
    (enabled ? some_pop_is_enabled_ : some_pop_is_disabled_) = true;
  for (PopId pop = 0; !every_site_may_differ_ && pop < after.pops().size(); ++pop)
    outages_differ_ |= before.IsSick(pop) != after.IsSick(pop);
  if (&was == &is) return;
  every_site_may_differ_ |= was.sealed_contours != is.sealed_contours;
  parents_may_differ_ |= was.nodes != is.nodes || was.cutover.parents != is.cutover.parents;
  if (was.cutover == is.cutover) return;
  for (const Deployment* deployment : {&was, &is}) {
    for (const auto& [pop, enabled] : deployment->cutover.pops) pops_of_a_step_.insert(pop);
  }
}

bool EntryComparer::HasMoved(const Decision& was, const Decision& is) const {
  if (&before_.pops() == &after_.pops()) return was.tiers != is.tiers;
  return NamedTiers::Of(was.tiers, before_.pops()) != NamedTiers::Of(is.tiers, after_.pops());
}

bool EntryComparer::MayDiffer(const OriginId& entry, const Decision& was, const Decision& is) {
  if (DecisionsMayDiffer(was, is) || before_.Lists(entry) != after_.Lists(entry)) return true;
  if (!entry.named()) return false;
  const bool hides_usual_tiers = is.basis == Basis::kParent || was.usual || is.usual;
  return every_site_may_differ_ || SteeringMayDiffer(is) || CutoverMayDiffer(entry, is) ||
         (hides_usual_tiers && AccessDiffers(entry));
}

bool EntryComparer::DecisionsMayDiffer(const Decision& was, const Decision& is) {
  return HasMoved(was, is) || Description(was, before_) != Description(is, after_) ||
         SpreadRoutesDiffer(was.tiers, is.tiers) || CutFromSomeEdge(was, before_) ||
         CutFromSomeEdge(is, after_);
}

bool EntryComparer::SpreadRoutesDiffer(const UpperTiers& was, const UpperTiers& is) {
  if (is.spread.empty() || &before_.measurements() == &after_.measurements()) return false;
  const auto [known, is_new] = spread_routes_differ_.try_emplace(is.spread);
  for (PopId edge = 0; is_new && !known->second && edge < after_.pops().size(); ++edge) {
    const PopId old_edge = before_.pops().Find(after_.pops()[edge].name);
    known->second =
        old_edge != kNoPop && NearestTwo(old_edge, was, before_) != NearestTwo(edge, is, after_);
  }
  return known->second;
}

// An edge may have parents of its own, or be cut over ahead of the rest or behind them.
bool EntryComparer::CutoverMayDiffer(const OriginId& origin, const Decision& is) {
  const auto takes_a_step = [&](const std::string& pop) {
    return before_.deployment().cutover.Enables(origin, pop) !=
           after_.deployment().cutover.Enables(origin, pop);
  };
  const bool is_on_parents = is.basis == Basis::kParent;
  if ((parents_may_differ_ && (is_on_parents || some_pop_is_disabled_)) ||
      std::ranges::any_of(pops_of_a_step_, takes_a_step))
    return true;
  if (!is_on_parents || !some_pop_is_enabled_) return false;
  const Decision enabled = after_.Decide(origin);
  return DecisionsMayDiffer(before_.Decide(origin), enabled) || SteeringMayDiffer(enabled);
}

// An edge is also told its hubs, and whether to sample its misses.
bool EntryComparer::SteeringMayDiffer(const Decision& is) const {
  return (is.basis == Basis::kBackendProbe && samplers_may_differ_) || HubsMayDiffer(is);
}

bool EntryComparer::HubsMayDiffer(const Decision& is) const {
  const PopId upper_tier = is.tiers.primary;
  if (upper_tier == kNoPop || !after_.overrides().SettingsOf(is.origin.zone).regional_tier ||
      after_.HasTheRulesOf(before_))
    return false;
  const auto is_judged = [&](const Plan& plan) {
    return plan.overrides().choices->demand.at_hubs.contains(Hints::Key(is.origin));
  };
  return outages_differ_ || is_judged(before_) || is_judged(after_) ||
         before_.HubsToward(upper_tier) != after_.HubsToward(upper_tier);
}

// The usual tiers of an origin that is upper tiers only decide who may connect to it, even during a
// failover or while it is on its parents.
bool EntryComparer::AccessDiffers(const OriginId& origin) {
  const NamedOrigin* named = after_.overrides().origins.Find(origin);
  if (named == nullptr || !named->registration.upper_tiers_only) return false;
  const auto usual_in = [&](const Plan& plan) {
    const Decision decision = plan.Decide(origin);
    return decision.usual.value_or(decision.tiers);
  };
  const UpperTiers was = usual_in(before_);
  const UpperTiers is = usual_in(after_);
  return was != is || SpreadRoutesDiffer(was, is);
}

}  // namespace uptier
