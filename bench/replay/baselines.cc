#include "bench/replay/baselines.h"

#include <algorithm>

namespace uptier::replay {

void Baselines::Observe(const CostsByAddress& round_trips, const Inventory& pops) {
  for (const auto& [address, costs] : round_trips) {
    if (const PopId pop = Cheapest(costs, pops); pop != kNoPop) fastest_[address] = pop;
  }
}

std::array<UpperTiers, Baselines::kNames.size()> Baselines::Choose(const Decision& decision,
                                                                   const Plan& plan) const {
  const UpperTiers spread = plan.Decide({AnyAddress()}).tiers;
  const auto fastest = fastest_.find(decision.origin.address);
  UpperTiers nearest = spread;
  const auto& located = plan.measurements().candidates(kHomeContour).located;
  if (decision.region != kNoRegion && plan.catalogue()[decision.region].location &&
      !located.empty()) {
    const Location& place = *plan.catalogue()[decision.region].location;
    nearest = {std::ranges::min(located, {}, [&](const auto& entry) {
                 return place.ChordSquaredTo(entry.second);
               }).first};
  }
  return {fastest == fastest_.end() ? spread : UpperTiers{fastest->second}, nearest, spread};
}

bool PlainRuleSaysAnycast(std::span<const ProbeSummary> summaries, const Inventory& pops) {
  std::vector<Disc> discs;
  for (const ProbeSummary& summary : summaries) {
    const std::optional<Location>& location = pops[summary.pop].location;
    if (!summary.answered() || !location) continue;
    const Disc disc = {&pops, &summary};
    const auto apart = [&](const Disc& other) {
      return other.KmTo(disc) > other.radius_km() + disc.radius_km();
    };
    if (std::ranges::any_of(discs, apart)) return true;
    discs.push_back(disc);
  }
  return false;
}

}  // namespace uptier::replay
