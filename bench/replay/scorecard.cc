#include "bench/replay/scorecard.h"

#include <algorithm>
#include <cmath>

#include "engine/latency/round_trip.h"
#include "engine/plan/route.h"

namespace uptier::replay {

// A memo of each edge's upper tier under a choice, since many origins share a choice.
class Scorecard::Routes {
 public:
  explicit Routes(const Measurements& measurements) : measurements_(measurements) {}

  // Returns the upper tiers by edge. An edge that has none fetches for itself.
  const std::vector<PopId>& Of(const UpperTiers& choice) {
    const auto [known, is_new] = by_edge_.try_emplace({choice.primary, choice.spread});
    for (PopId edge = 0; is_new && edge < measurements_.pops().size(); ++edge) {
      known->second.push_back(choice.none() ? edge
                                            : RouteFrom(edge, choice, measurements_).primary);
    }
    return known->second;
  }

 private:
  const Measurements& measurements_;
  std::map<std::pair<PopId, std::vector<PopId>>, std::vector<PopId>> by_edge_;
};

std::optional<double> Score::RegretAtQuantile(double share) const {
  if (regrets_ms.empty()) return std::nullopt;
  const auto rank = static_cast<size_t>(std::ceil(share * static_cast<double>(regrets_ms.size())));
  return regrets_ms[std::clamp<size_t>(rank, 1, regrets_ms.size()) - 1];
}

void Scorecard::AddRound(std::span<const ScoredOrigin> scored, std::span<const UpperTiers> choices,
                         std::span<const Request> requests, const Measurements& measurements) {
  score_.regret_by_round.emplace_back();
  Routes routes(measurements);
  for (size_t i = 0; i < scored.size(); ++i)
    AddOrigin(scored[i], choices[i], routes, measurements.pops());
  for (const Request& request : requests)
    Serve(request, scored[request.origin], routes.Of(choices[request.origin])[request.edge],
          measurements);
}

void Scorecard::AddOrigin(const ScoredOrigin& origin, const UpperTiers& choice, Routes& routes,
                          const Inventory& pops) {
  if (const auto [last, is_new] = last_choices_.try_emplace(origin.origin, choice); !is_new) {
    score_.moves.Add(
        last->second.primary != choice.primary || last->second.spread != choice.spread ? 1 : 0);
    last->second = choice;
  }
  const bool single = choice.primary != kNoPop;
  if (origin.hides_backend) score_.hidden_placed.Add(single ? 1 : 0);

  const PopId best = origin.costs == nullptr ? kNoPop : Cheapest(*origin.costs, pops);
  if (best == kNoPop) return;
  Mean regret_ms;
  Mean detours;
  const std::vector<PopId>& by_edge = routes.Of(choice);
  for (PopId edge = 0; edge < pops.size(); ++edge) {
    const PopId tier = by_edge[edge];
    if (const float cost = (*origin.costs)[tier]; !std::isnan(cost))
      regret_ms.Add(cost - (*origin.costs)[best]);
    const std::optional<Location>& via = pops[tier].location;
    if (!via || !pops[edge].location || !pops[best].location) continue;
    detours.Add(via->KmTo(*pops[best].location) > kDetourKm &&
                        via->KmTo(*pops[edge].location) > kDetourKm
                    ? 1
                    : 0);
  }
  if (const std::optional<double> share = detours.value()) score_.detours.Add(*share);
  const std::optional<double> ms = regret_ms.value();
  if (!ms) return;
  score_.regrets_ms.push_back(static_cast<float>(*ms));
  score_.regret_ms.Add(*ms);
  score_.regret_by_round.back().Add(*ms);
  if (origin.hides_backend && single) score_.hidden_regret_ms.Add(*ms);
}

void Scorecard::Serve(const Request& request, const ScoredOrigin& origin, PopId upper_tier,
                      const Measurements& measurements) {
  ++score_.requests;
  if (caches_.Touch(request.edge, request.object)) return;
  double ms = RoundTripMs(request.edge, upper_tier, measurements).value_or(NAN);
  if (upper_tier == request.edge || !caches_.Touch(upper_tier, request.object)) {
    ++score_.origin_fetches;
    ms += origin.costs == nullptr ? NAN : (*origin.costs)[upper_tier];
  }
  // Counting only the hits of an origin with no costs, or only an upper tier's own misses, would
  // make the mean too low.
  const bool known = origin.costs != nullptr &&
                     (upper_tier != request.edge || measurements.pops()[upper_tier].location);
  if (known && !std::isnan(ms)) score_.miss_ms.Add(ms);
}

Score Scorecard::Finish() && {
  std::ranges::sort(score_.regrets_ms);
  return std::move(score_);
}

}  // namespace uptier::replay
