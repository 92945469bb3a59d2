#include "engine/plan/hubs.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <tuple>

#include "base/runs.h"
#include "engine/latency/round_trip.h"
#include "engine/plan/plan.h"
#include "engine/policy.h"

namespace uptier {
namespace {

// A hub that suits an edge.
struct HubOption {
  PopId edge;
  PopId hub;
  double gain_ms;  // For each miss, if half of them hit at the hub.
};

bool Suits(const HubPath& path, double leeway) {
  return path.direct_ms * leeway >= kFarFromUpperTierMs &&
         path.to_hub_ms <= leeway * std::min(kHubReachMs, kHubShareOfTheWay * path.direct_ms) &&
         path.detour_ms() <= leeway * kHubDetourShare * path.direct_ms;
}

const HubsByEdge& HeldHubs(const Plan& plan, PopId upper_tier) {
  static const HubsByEdge kNone;
  const auto held = plan.overrides().choices->hubs.find(upper_tier);
  return held == plan.overrides().choices->hubs.end() ? kNone : held->second;
}

StickyChoice ChoiceOf(PopId edge, const HubsByEdge& hubs) {
  const auto found = hubs.find(edge);
  return found == hubs.end() ? StickyChoice() : found->second;
}

// Returns the options, grouped by hub. The hub that gains most for all its edges is first.
std::vector<HubOption> RankOptions(const Plan& plan, PopId upper_tier,
                                   std::span<const std::vector<Candidate>> nearby,
                                   HubChooser::Loyalty loyalty) {
  const Inventory& pops = plan.pops();
  const Demand& demand = plan.overrides().choices->demand;
  std::vector<HubOption> options;
  std::vector<double> total_gain(pops.size());
  std::vector<double> to_upper_tier(pops.size());  // NaN, which suits nothing, where it is unknown.
  for (PopId pop = 0; pop < pops.size(); ++pop)
    to_upper_tier[pop] = RoundTripMs(pop, upper_tier, plan.measurements()).value_or(NAN);
  for (PopId edge = 0; edge < pops.size(); ++edge) {
    if (pops.ContourOf(edge) != pops.ContourOf(upper_tier)) continue;
    const StickyChoice held = ChoiceOf(edge, HeldHubs(plan, upper_tier));
    const auto counted = demand.by_edge.find(edge);
    // One miss is added, so that edges are equal until some have been counted.
    const double misses = 1 + (counted == demand.by_edge.end() ? 0 : counted->second);
    for (const auto& [hub, to_hub_ms] : nearby[edge]) {
      const HubPath path = {to_upper_tier[edge], to_hub_ms, to_upper_tier[hub]};
      if (!Suits(path, hub == held.primary || hub == held.fallback ? kKeptHubLeeway : 1) ||
          !plan.general().Allows(hub) || std::ranges::count(demand.without_module, hub) > 0)
        continue;
      const double gain_ms = (path.saving_ms() - path.detour_ms()) / 2 +
                             (hub == held.primary ? loyalty(held, path) : 0);
      options.push_back({edge, hub, gain_ms});
      total_gain[hub] += misses * gain_ms;
    }
  }
  std::ranges::sort(options, {}, [&](const HubOption& option) {
    return std::tuple(-total_gain[option.hub], option.hub, option.edge);
  });
  return options;
}

// Takes each hub in turn, unless an earlier one serves it, or serves all its edges. Two hubs that
// are both held already do not displace each other.
std::set<PopId> OpenHubs(std::span<const HubOption> options, const HubsByEdge& held) {
  const auto is_held = [&](PopId hub) { return ChoiceOf(hub, held).primary == hub; };
  std::set<PopId> open;
  std::map<PopId, PopId> served_by;
  while (!options.empty()) {
    const std::span<const HubOption> own =
        TakeRun(options, [](const HubOption& o) { return o.hub; });
    const PopId hub = own.front().hub;
    const auto is_free = [&](PopId edge) {
      const auto other = served_by.find(edge);
      return other == served_by.end() || (is_held(hub) && is_held(other->second));
    };
    const auto needs_it = [&](const HubOption& o) { return o.edge != hub && is_free(o.edge); };
    if (!is_free(hub) || std::ranges::none_of(own, needs_it)) continue;
    open.insert(hub);
    served_by[hub] = hub;
    for (const HubOption& option : own) served_by.try_emplace(option.edge, hub);
  }
  return open;
}

HubsByEdge Choose(const Plan& plan, PopId upper_tier,
                  std::span<const std::vector<Candidate>> nearby, HubChooser::Loyalty loyalty) {
  const HubsByEdge& held = HeldHubs(plan, upper_tier);
  const std::vector<HubOption> options = RankOptions(plan, upper_tier, nearby, loyalty);
  const std::set<PopId> open = OpenHubs(options, held);

  std::map<PopId, HubOption> best;
  for (const HubOption& option : options) {
    if (!open.contains(option.hub) || open.contains(option.edge)) continue;
    HubOption& known = best.try_emplace(option.edge, option).first->second;
    if (option.gain_ms > known.gain_ms) known = option;
  }
  HubsByEdge chosen;
  for (const auto& [edge, option] : best) chosen[edge] = chosen[option.hub] = {option.hub};
  // The order of the options is the same for all edges, so neighbours share their fallback too. An
  // edge takes none that comes after itself, or two could each hold an object while asking the
  // other for it.
  for (const HubOption& option : options) {
    if (option.hub == option.edge) best.erase(option.edge);
    if (!best.contains(option.edge)) continue;
    StickyChoice& choice = chosen[option.edge];
    if (!plan.pops().ShareFacility(option.hub, choice.primary) &&
        (choice.fallback == kNoPop || option.hub == ChoiceOf(option.edge, held).fallback))
      choice.fallback = option.hub;
  }
  return chosen;
}

// Both of an edge's hubs count, so that a site is not tried afresh when they change places.
HubHits CountedAt(const StickyChoice& hubs, const OriginId& origin, const Demand& demand) {
  const auto of_origin = demand.at_hubs.find(Hints::Key(origin));
  if (of_origin == demand.at_hubs.end()) return {};
  HubHits sum;
  for (const PopId hub : {hubs.primary, hubs.fallback}) {
    if (const auto counted = of_origin->second.find(hub); counted != of_origin->second.end())
      sum = {sum.requests + counted->second.requests, sum.hits + counted->second.hits};
  }
  return sum;
}

// The hub has the benefit of the doubt, of about two standard deviations.
bool Repays(const HubHits& counted, const HubPath& path) {
  const auto hits = static_cast<double>(counted.hits);
  return counted.requests < kLeastHubRequests ||
         hits + 2 * std::sqrt(hits + 1) >=
             path.break_even() * static_cast<double>(counted.requests);
}

}  // namespace

std::optional<HubPath> HubPath::Of(PopId edge, PopId hub, PopId upper_tier,
                                   const Measurements& measurements) {
  const std::optional<double> direct = RoundTripMs(edge, upper_tier, measurements);
  const std::optional<double> to_hub = RoundTripMs(edge, hub, measurements);
  const std::optional<double> onward = RoundTripMs(hub, upper_tier, measurements);
  if (!direct || !to_hub || !onward) return std::nullopt;
  return HubPath{*direct, *to_hub, *onward};
}

double HubPath::detour_ms() const {
  return std::max(to_hub_ms + onward_ms - direct_ms, 0.0) + kHopMs;
}

// Neighbours take their candidates in the same order, so a dense region still shares a few.
const std::vector<std::vector<Candidate>>& HubChooser::Nearby(const Measurements& measurements) {
  const Inventory& pops = measurements.pops();
  for (auto edge = static_cast<PopId>(nearby_.size()); edge < pops.size(); ++edge) {
    const std::span all(measurements.candidates(pops.ContourOf(edge)).spread_order);
    std::vector<Candidate>& own = nearby_.emplace_back();
    for (const PopId hub : all.first(std::min(all.size(), kMostPopsWeighed))) {
      if (own.size() >= kMostHubsWeighed && hub != edge) continue;
      const double ms = RoundTripMs(edge, hub, measurements).value_or(INFINITY);
      if (ms <= kHubReachMs * kKeptHubLeeway) own.push_back({hub, ms});
    }
  }
  return nearby_;
}

const HubsByEdge& HubChooser::Current(const Plan& plan, PopId upper_tier) {
  const absl::MutexLock lock(&mutex_);
  const auto [known, is_new] = current_.try_emplace(upper_tier);
  if (is_new) {
    known->second = Choose(plan, upper_tier, Nearby(plan.measurements()),
                           [](const StickyChoice&, const HubPath&) { return kAlwaysStayMs; });
  }
  return known->second;
}

HubsByEdge HubChooser::Reconsider(const Plan& plan, PopId upper_tier, Loyalty loyalty) {
  const absl::MutexLock lock(&mutex_);
  return Choose(plan, upper_tier, Nearby(plan.measurements()), loyalty);
}

HubDecision HubsOf(PopId edge, const Decision& decision, const Plan& whole_plan) {
  const Plan& plan = whole_plan.For(edge);
  const PopId upper_tier = decision.tiers.primary;
  if (edge == kNoPop || upper_tier == kNoPop || decision.basis == Basis::kParent ||
      !plan.overrides().SettingsOf(decision.origin.zone).regional_tier)
    return {};
  const StickyChoice choice = ChoiceOf(edge, whole_plan.HubsToward(upper_tier));
  if (choice.primary == edge) return {.verdict = HubVerdict::kIsHub, .hub = edge};
  // A hub would ask the fallback in its turn, while the fallback is waiting for the hub.
  if (decision.tiers.Has(edge)) return {HubVerdict::kNearEnough};
  if (choice.primary == kNoPop) {
    const double ms = RoundTripMs(edge, upper_tier, plan.measurements()).value_or(INFINITY);
    return {ms < kFarFromUpperTierMs ? HubVerdict::kNearEnough : HubVerdict::kNoneSuits};
  }

  HubDecision result = {.verdict = HubVerdict::kUsesHub, .hub = choice.primary};
  for (const PopId hub : {choice.primary, choice.fallback}) {
    if (hub != kNoPop && !plan.IsOut(hub, edge) && !plan.IsOut(upper_tier, hub) &&
        (!decision.origin.named() ||
         plan.deployment().cutover.Enables(decision.origin, plan.pops().NameOf(hub))))
      result.via.push_back(hub);
  }
  if (result.via.empty()) return {.verdict = HubVerdict::kUnavailable, .hub = choice.primary};
  result.hub = result.via.front();
  result.path = HubPath::Of(edge, result.hub, upper_tier, plan.measurements()).value_or(HubPath());
  result.counted = CountedAt(choice, decision.origin, plan.overrides().choices->demand);
  if (!Repays(result.counted, result.path)) {
    result.verdict = HubVerdict::kDropped;
    result.via.clear();
  }
  return result;
}

}  // namespace uptier
