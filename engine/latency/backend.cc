#include "engine/latency/backend.h"

#include <algorithm>
#include <cmath>

#include "engine/latency/round_trip.h"
#include "engine/policy.h"

namespace uptier {
namespace {

// Returns the lesser of the measured round trip and the one estimated from the locations, since a
// detour between two PoPs does not make them distant from a backend that lies near both. A suspect
// PoP's location is not used.
std::optional<double> LeastDistanceMs(PopId a, PopId b, const Measurements& measurements) {
  const std::optional<double> usual = RoundTripMs(a, b, measurements);
  if (measurements.vetting().is_suspect[a] || measurements.vetting().is_suspect[b]) {
    return measurements.probes().Between(a, b) != nullptr ? usual : std::nullopt;
  }
  const std::optional<double> mapped =
      RoundTripMs(measurements.pops()[a].location, measurements.pops()[b].location);
  return mapped ? std::min(usual, mapped) : usual;
}

// For one PoP, how far it is from the best, and how much longer it waited.
struct Lag {
  double distance_ms = 0;
  double longer_ms = 0;
};

bool MatchesDistances(std::span<const Lag> lags, double most_misfit_share) {
  std::vector<float> distances;
  std::vector<float> misfits;
  for (const Lag& lag : lags) {
    distances.push_back(static_cast<float>(lag.distance_ms));
    misfits.push_back(static_cast<float>(std::abs(lag.longer_ms - lag.distance_ms)));
  }
  return Median(misfits) <= most_misfit_share * Median(distances);
}

// Noise of the same size as the distances often matches them, but seldom rises with them.
bool RisesWithDistance(std::span<const Lag> lags) {
  const auto points = static_cast<double>(lags.size() + 1);  // The best PoP is at zero, zero.
  const auto covariance = [&](double Lag::*a, double Lag::*b) {
    double sum_a = 0;
    double sum_b = 0;
    double sum_products = 0;
    for (const Lag& lag : lags) {
      sum_a += lag.*a;
      sum_b += lag.*b;
      sum_products += lag.*a * lag.*b;
    }
    return sum_products - sum_a * sum_b / points;
  };
  const double correlation = covariance(&Lag::distance_ms, &Lag::longer_ms) /
                             std::sqrt(covariance(&Lag::distance_ms, &Lag::distance_ms) *
                                       covariance(&Lag::longer_ms, &Lag::longer_ms));
  return correlation >= kLeastSignificance / std::hypot(kLeastSignificance, std::sqrt(points - 2));
}

}  // namespace

BackendResult LocateBackend(std::span<const ProbeSummary> timings,
                            const Measurements& measurements) {
  if (timings.empty()) return {};
  const Policy& policy = measurements.policy();
  const ProbeSummary& best = *std::ranges::min_element(timings, {}, &ProbeSummary::least_ms);

  std::vector<Lag> lags;
  bool any_distant = false;
  for (const ProbeSummary& other : timings) {
    const std::optional<double> apart_ms = LeastDistanceMs(best.pop, other.pop, measurements);
    if (&other == &best || !apart_ms) continue;
    const double longer_ms = other.least_ms - best.least_ms;
    if (*apart_ms > policy.neighbour_ms) {
      any_distant = true;
      // A single backend gives neither a near tie, nor two times that together are too short to
      // span the distance.
      if (longer_ms < policy.near_tie_share * *apart_ms ||
          other.least_ms + best.least_ms < *apart_ms / kPathStretch) {
        return {BackendVerdict::kSeveralPlaces, best.pop, other.pop};
      }
    }
    lags.push_back({RoundTripMs(best.pop, other.pop, measurements).value_or(*apart_ms), longer_ms});
  }
  if (!any_distant || lags.size() + 1 < policy.least_timed_pops)
    return {BackendVerdict::kTooFew, best.pop};
  const bool fits = MatchesDistances(lags, policy.most_misfit_share) && RisesWithDistance(lags);
  return {fits ? BackendVerdict::kOnePlace : BackendVerdict::kNoise, best.pop};
}

std::vector<Candidate> RankByFirstByte(std::span<const ProbeSummary> timings,
                                       const Inventory& pops) {
  std::vector<Candidate> ranking;
  for (const ProbeSummary& timing : timings) {
    if (pops[timing.pop].tier <= 2) ranking.push_back({timing.pop, timing.least_ms});
  }
  SortByCost(ranking);
  return ranking;
}

}  // namespace uptier
