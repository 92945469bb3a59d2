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
  for (const Request& request : requests) {
    Serve(request, {.upper_tier = routes.Of(choices[request.origin])[request.edge]},
          scored[request.origin].costs, measurements, caches_, score_);
  }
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

ServedBy Serve(const Request& request, const CachePath& path, const Costs* costs,
               const Measurements& measurements, Caches& caches, Score& score) {
  score.requests += 1 + request.repeats;
  if (caches.Touch(request.edge, request.object)) return ServedBy::kEdge;
  double ms = 0;
  PopId at = request.edge;
  const auto hits_at = [&](PopId next) {
    if (next == kNoPop || next == at) return false;
    ms += RoundTripMs(std::exchange(at, next), next, measurements).value_or(NAN);
    return caches.Touch(next, request.object);
  };
  ServedBy by = hits_at(path.hub)          ? ServedBy::kHub
                : hits_at(path.upper_tier) ? ServedBy::kUpperTier
                                           : ServedBy::kOrigin;
  if (by == ServedBy::kOrigin && path.former_holder != kNoPop) {
    ms += RoundTripMs(at, path.former_holder, measurements).value_or(NAN);
    // A former holder that is on the way has only just begun its own fill.
    if (path.former_holder != request.edge && path.former_holder != path.hub &&
        caches.Holds(path.former_holder, request.object))
      by = ServedBy::kFormerHolder;
  }
  if (by == ServedBy::kOrigin) {
    ++score.origin_fetches;
    ms += costs == nullptr ? NAN : (*costs)[at];
  }
  // Counting only the hits of an origin with no costs, or only an upper tier's own misses, would
  // make the mean too low.
  const bool known = costs != nullptr && (at != request.edge || measurements.pops()[at].location);
  if (known && !std::isnan(ms)) score.miss_ms.Add(ms);
  return by;
}

Score Scorecard::Finish() && {
  std::ranges::sort(score_.regrets_ms);
  return std::move(score_);
}

}  // namespace uptier::replay
