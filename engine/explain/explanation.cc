#include "engine/explain/explanation.h"

#include <algorithm>

#include "engine/latency/ranking.h"
#include "engine/plan/picker.h"

namespace uptier {
namespace {

std::vector<PopLatency> Latencies(const AddressFacts& facts, const Eligibility& eligibility,
                                  const Policy& policy) {
  std::vector<PopLatency> latencies;
  for (ProbeSummary summary : facts.summaries) {
    summary.age_seconds += facts.older_by;
    latencies.push_back({summary, CostMs(summary, policy), eligibility.WhyIneligible(summary.pop)});
  }
  std::ranges::stable_sort(latencies, {}, &PopLatency::cost_ms);
  return latencies;
}

// Returns the upper tiers that the region's vote and geography would give if no PoP were down.
std::vector<PopId> PreferredByRegion(RegionId region, const Plan& plan) {
  const std::vector<Ineligibility> none_down(plan.pops().size());
  TierPicker picker(plan.measurements(), plan.Given(none_down));
  picker.OfferRegion(region);
  const UpperTiers tiers = std::move(picker).Finish();
  std::vector<PopId> preferred = {tiers.primary, tiers.fallback};
  std::erase(preferred, kNoPop);
  return preferred;
}

// Returns the suspect tier 1 PoPs whose listed locations are nearer to the region than the primary
// that it has taken by geography.
std::vector<PopId> SuspectsListedNearer(RegionId region, const Plan& plan) {
  const RegionDecision& decision = plan.UsualForRegion(region);
  if (decision.basis != Basis::kGeography) return {};
  const std::optional<Location>& place = plan.catalogue()[region].location;
  const std::optional<Location>& chosen = plan.pops()[decision.tiers.primary].location;
  std::vector<PopId> nearer;
  for (const Suspect& suspect : plan.measurements().vetting().suspects) {
    const Pop& pop = plan.pops()[suspect.pop];
    if (suspect.mislocated && place && chosen && pop.tier == 1 &&
        plan.general().Allows(suspect.pop) && place->KmTo(*pop.location) < place->KmTo(*chosen)) {
      nearer.push_back(suspect.pop);
    }
  }
  return nearer;
}

}  // namespace

const PopLatency* Explanation::LatencyOf(PopId pop) const {
  const auto found = std::ranges::find(
      latencies, pop, [](const PopLatency& latency) { return latency.summary.pop; });
  return found == latencies.end() ? nullptr : &*found;
}

Explanation Explain(const Plan& plan, const OriginId& origin, PopId edge) {
  if (const Plan& own = plan.For(edge); &own != &plan) return Explain(own, origin, edge);
  const Measurements& measurements = plan.measurements();
  const Decision in_effect = plan.DecideAt(edge, origin);
  Explanation why = {.in_effect = in_effect,
                     .decision = in_effect,
                     .named = plan.overrides().origins.Find(origin)};
  if (why.in_effect.usual) why.decision.tiers = *why.in_effect.usual;
  const AddressFacts facts =
      plan.choices().Apply(measurements.About(why.decision.evidence, why.decision.origin.zone));

  Eligibility eligibility = plan.general().For(origin.address, facts.summaries);
  std::vector<Ineligibility> ineligible;
  if (why.named != nullptr) {
    why.placements = Placements(*why.named, why.named->GroupFor(plan.contour_name()), measurements,
                                plan.overrides().hints, plan.choices());
    ineligible = PoolIneligibility(why.placements, plan.general(), measurements);
    eligibility = plan.Given(ineligible);
  }
  why.range = facts.range;
  why.timings = facts.timings;
  why.backend = facts.backend;
  why.placed_by_timings = facts.placed_by_timings;
  why.instances = measurements.InstancesOf(facts.address);
  why.latencies = Latencies(facts, eligibility, measurements.policy());

  const Basis basis = why.decision.basis;
  if (const std::optional<OriginId> selection = plan.SelectionBehind(why.decision)) {
    why.ranking = plan.SelectionFor(*selection).ranking;
    std::erase_if(why.ranking, [&](const Candidate& c) { return !eligibility.Allows(c.pop); });
    why.choice = plan.StickyChoiceOf(*selection);
  }
  if (basis == Basis::kHint || basis == Basis::kBucket || basis == Basis::kRange) {
    why.region = &plan.UsualForRegion(why.decision.region);
    why.vote = &plan.vote(why.decision.region);
    for (const PopId pop : PreferredByRegion(why.decision.region, plan)) {
      if (!eligibility.Allows(pop))
        why.passed_over.push_back({pop, eligibility.WhyIneligible(pop)});
    }
    why.mislocated = SuspectsListedNearer(why.decision.region, plan);
  }
  const Pin pin = plan.overrides().origin_pins.For(origin, plan.pops());
  const auto is_out = [&](PopId pop) { return pop == kNoPop || !eligibility.Allows(pop); };
  why.pin_passed_over = pin != Pin() && is_out(pin.primary) && is_out(pin.fallback);
  for (const Suspect& suspect : measurements.vetting().suspects) {
    if (FindSummary(facts.summaries, suspect.pop) != nullptr) {
      why.suspects.push_back(suspect);
    }
  }
  if (!origin.named() && plan.overrides().hints.Find(origin).empty()) {
    why.hinting_zones = plan.overrides().hints.IdsAt(origin.address).size();
  }
  return why;
}

}  // namespace uptier
