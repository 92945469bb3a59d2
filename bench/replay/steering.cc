#include "bench/replay/steering.h"

#include <algorithm>
#include <vector>

#include "edge/table/warm_up_rule.h"
#include "engine/plan/hubs.h"
#include "engine/plan/route.h"
#include "engine/stability/sticky_hubs.h"

namespace uptier::replay {
namespace {

// The service judges a hub by this hour and the two before it.
constexpr absl::Duration kHubHitsKept = absl::Hours(3);

}  // namespace

SteeringSimulation::SteeringSimulation(Hubs hubs, const Stability& stability, PopId fleet_size,
                                       const Workload& workload)
    : hubs_(hubs),
      stability_(stability),
      score_{{hubs == Hubs::kOn ? "warm moves and a regional tier" : "warm moves"}},
      caches_(fleet_size, workload.objects_per_cache) {}

Plan SteeringSimulation::WithHubs(const Plan& plan, std::span<const ScoredOrigin> scored) {
  Overrides overrides = plan.overrides();
  for (const ScoredOrigin& one : scored) {
    ZoneSettings settings = overrides.SettingsOf(one.origin.zone);
    if (!std::exchange(settings.regional_tier, true))
      overrides.zone_settings.Set(one.origin.zone, settings);
  }
  // With no demand yet, a sticky choice would be what the plan chooses anyway.
  if (demand_.by_edge.empty()) return plan.With(std::move(overrides), 0);
  StickyChoices choices = *overrides.choices;
  choices.demand = demand_;
  choices.hubs = sticky_hubs_;
  overrides.choices = std::make_shared<const StickyChoices>(choices);
  choices.hubs = sticky_hubs_ =
      ChooseStickyHubs(plan.With(overrides, 0), ReplanReason::kRound, stability_);
  overrides.choices = std::make_shared<const StickyChoices>(std::move(choices));
  return plan.With(std::move(overrides), 0);
}

// As on a node, the former holder is the PoP that the new one used to ask.
void SteeringSimulation::NoteMove(absl::Time time, const Decision& decision,
                                  const Measurements& measurements) {
  const UpperTiers& tiers = decision.tiers;
  const UpperTiers before =
      std::exchange(last_tiers_.try_emplace(decision.origin, tiers).first->second, tiers);
  if (before == tiers) return;
  for (const PopId holder : tiers.primary != kNoPop ? std::vector{tiers.primary} : tiers.spread) {
    if (const Route asked = RouteFrom(holder, before, measurements); !asked.via.empty()) {
      warm_ups_[{decision.origin, holder}] = {asked.via.front(),
                                              time + absl::Seconds(table::kLongestWarmUpSeconds)};
    }
  }
}

void SteeringSimulation::ServeOne(absl::Time time, const Request& request, const Decision& decision,
                                  const Costs* costs, const Plan& plan) {
  CachePath path = {.upper_tier = request.edge};
  // Most requests are hits at the edge, and need no route.
  if (!caches_.Holds(request.edge, request.object) && !decision.tiers.none()) {
    path.upper_tier = RouteFrom(request.edge, decision.tiers, plan.measurements()).primary;
    if (const HubDecision hubs = HubsOf(request.edge, decision, plan); !hubs.via.empty())
      path.hub = hubs.via.front();
  }
  const auto warm_up = warm_ups_.find({decision.origin, path.upper_tier});
  if (warm_up != warm_ups_.end() && time < warm_up->second.until &&
      warm_up->second.losses < table::kMostLosses)
    path.former_holder = warm_up->second.former_holder;

  const ServedBy by = Serve(request, path, costs, plan.measurements(), caches_, score_.caches);
  if (by == ServedBy::kEdge) return;
  ++demand_.by_edge[request.edge];
  if (path.hub != kNoPop) {
    for (HubHits* counted :
         {&score_.at_hubs, &demand_.at_hubs[Hints::Key(decision.origin)][path.hub]}) {
      ++counted->requests;
      counted->hits += by == ServedBy::kHub ? 1 : 0;
    }
  }
  if (path.former_holder == kNoPop || by < ServedBy::kFormerHolder) return;
  int& losses = warm_up->second.losses;
  losses =
      std::max(losses + (by == ServedBy::kOrigin ? 1 : -table::kGainOfCopy), -table::kMostLosses);
  score_.copies += by == ServedBy::kFormerHolder ? 1 : 0;
}

void SteeringSimulation::AddRound(absl::Time time, const Plan& plan,
                                  std::span<const ScoredOrigin> scored,
                                  std::span<const Request> requests) {
  if (time >= hub_hits_since_ + kHubHitsKept) {
    hub_hits_since_ = time;
    demand_.at_hubs.clear();
  }
  const Plan own = hubs_ == Hubs::kOn ? WithHubs(plan, scored) : plan;
  std::vector<Decision> decisions;
  for (const ScoredOrigin& one : scored)
    NoteMove(time, decisions.emplace_back(plan.Decide(one.origin)), plan.measurements());
  for (const Request& request : requests)
    ServeOne(time, request, decisions[request.origin], scored[request.origin].costs, own);
}

}  // namespace uptier::replay
