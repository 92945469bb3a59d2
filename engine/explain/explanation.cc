#include "engine/explain/explanation.h"

#include <algorithm>

#include "engine/latency/ranking.h"
#include "engine/plan/picker.h"

namespace uptier {
namespace {

std::vector<Standing> Standings(std::span<const Measurement> measurements,
                                const Eligibility& eligibility, const Policy& policy) {
  std::vector<Standing> standings;
  for (const Measurement& measurement : measurements) {
    standings.push_back(
        {measurement, CostMs(measurement, policy), eligibility.ObstacleFor(measurement.pop)});
  }
  std::ranges::stable_sort(standings, {}, &Standing::cost_ms);
  return standings;
}

// The two that the region would choose if every PoP could serve.
std::vector<PopId> RegionsFavourites(RegionId region, const Plan& plan) {
  const std::vector<Obstacle> none_down(plan.pops().size());
  TierPicker picker(plan.survey(), plan.Given(none_down));
  picker.OfferRegion(region);
  const UpperTiers tiers = std::move(picker).Finish();
  std::vector<PopId> favourites = {tiers.primary, tiers.fallback};
  std::erase(favourites, kNoPop);
  return favourites;
}

}  // namespace

const Standing* Explanation::StandingOf(PopId pop) const {
  const auto found =
      std::ranges::find(standings, pop, [](const Standing& s) { return s.measurement.pop; });
  return found == standings.end() ? nullptr : &*found;
}

Explanation Explain(const Plan& plan, const OriginId& origin, PopId edge) {
  if (const Plan& own = plan.For(edge); &own != &plan) return Explain(own, origin, edge);
  const Survey& survey = plan.survey();
  const Decision in_effect = plan.DecideAt(edge, origin);
  Explanation why = {.in_effect = in_effect,
                     .decision = in_effect,
                     .named = plan.directives().origins.Find(origin)};
  if (why.in_effect.usual) why.decision.tiers = *why.in_effect.usual;
  const AddressFacts facts = survey.About(why.decision.evidence, why.decision.origin.zone);

  Eligibility eligibility = plan.general().For(origin.address, facts.measurements);
  std::vector<Obstacle> obstacles;
  if (why.named != nullptr) {
    why.placements = Placements(*why.named, why.named->PostFor(plan.contour_name()), survey,
                                plan.directives().hints);
    obstacles = PoolObstacles(why.placements, plan.general(), survey);
    eligibility = plan.Given(obstacles);
  }
  why.range = facts.range;
  why.timings = facts.timings;
  why.backend = facts.backend;
  why.sites = survey.SitesOf(facts.address);
  why.standings = Standings(facts.measurements, eligibility, survey.policy());

  const Basis basis = why.decision.basis;
  if (const std::optional<OriginId> contest = plan.ContestBehind(why.decision)) {
    why.ranking = plan.ContestNamed(*contest).ranking;
    std::erase_if(why.ranking, [&](const Candidate& c) { return !eligibility.Allows(c.pop); });
    why.seat = plan.SeatOf(*contest);
  }
  if (basis == Basis::kHint || basis == Basis::kBucket || basis == Basis::kRange) {
    why.region = &plan.UsualForRegion(why.decision.region);
    why.vote = &plan.vote(why.decision.region);
    for (const PopId pop : RegionsFavourites(why.decision.region, plan)) {
      if (!eligibility.Allows(pop)) why.passed_over.push_back({pop, eligibility.ObstacleFor(pop)});
    }
  }
  const Pin pin = plan.directives().PinOf(origin);
  const auto is_out = [&](PopId pop) { return pop == kNoPop || !eligibility.Allows(pop); };
  why.pin_passed_over = pin != Pin() && is_out(pin.primary) && is_out(pin.fallback);
  for (const Suspect& suspect : survey.vetting().suspects) {
    if (FindMeasurement(facts.measurements, suspect.pop) != nullptr) {
      why.suspects.push_back(suspect);
    }
  }
  if (!origin.named() && plan.directives().hints.Find(origin).empty()) {
    why.hinting_zones = plan.directives().hints.CountZonesWith(origin.address);
  }
  return why;
}

}  // namespace uptier
