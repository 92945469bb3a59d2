#include "engine/latency/backend.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "engine/latency/measurements.h"
#include "engine/latency/round_trip.h"
#include "probes/statistics.h"

namespace uptier {
namespace {

// Returns the lesser of the measured round trip and the one estimated from the locations, since a
// detour between two PoPs does not make them distant from a backend that lies near both.
std::optional<double> LeastDistanceMs(PopId a, PopId b, const Measurements& measurements) {
  const std::optional<double> usual = RoundTripMs(a, b, measurements);
  const std::optional<double> mapped =
      RoundTripMs(measurements.LocationOf(a), measurements.LocationOf(b));
  return mapped ? std::min(usual, mapped) : usual;
}

// For one PoP, its round trip to the fastest PoP, and its extra wait.
struct Lag {
  double round_trip_ms = 0;
  double extra_ms = 0;
};

// Returns Pearson's correlation between the two fields, or 0 if either does not vary.
double Correlation(std::span<const Lag> lags) {
  const auto covariance = [&](double Lag::*a, double Lag::*b) {
    double sum_a = 0;
    double sum_b = 0;
    double sum_products = 0;
    for (const Lag& lag : lags) {
      sum_a += lag.*a;
      sum_b += lag.*b;
      sum_products += lag.*a * lag.*b;
    }
    return sum_products - sum_a * sum_b / static_cast<double>(lags.size());
  };
  const double scale = std::sqrt(covariance(&Lag::round_trip_ms, &Lag::round_trip_ms) *
                                 covariance(&Lag::extra_ms, &Lag::extra_ms));
  return scale > 0 ? std::clamp(covariance(&Lag::round_trip_ms, &Lag::extra_ms) / scale, -1.0, 1.0)
                   : 0;
}

// Returns whether PoPs that are further away tend to wait longer. Detours and handshakes multiply a
// wait, so logarithms are compared. The fastest PoP must not be among `lags`, since it is first on
// both counts whatever the cause.
bool RisesWithDistance(std::vector<Lag> lags, const Policy& policy) {
  for (Lag& lag : lags)
    lag = {std::log(lag.round_trip_ms + kTimingJitterMs), std::log(lag.extra_ms + kTimingJitterMs)};
  const bool few = lags.size() + 1 < policy.pops_for_firm_rise;
  return Correlation(lags) >= (few ? policy.least_rise_among_few : policy.least_rise);
}

// Returns the chance that a normal variable lies over `deviations` above its mean.
double ChanceAbove(double deviations) { return std::erfc(deviations / std::numbers::sqrt2) / 2; }

// Noise seldom lines up with distance, and seldom comes out the same way again, so either can rule
// it out. Few PoPs must fit very closely, unless their timings have been repeated.
Confidence ConfidenceOf(double correlation, size_t pops, float repeatability,
                        const Policy& policy) {
  // Fisher's transformation makes a correlation nearly normal.
  const double chance_of_fit =
      ChanceAbove(std::atanh(correlation) * std::sqrt(static_cast<double>(pops) - 3));
  double chance = chance_of_fit;
  if (repeatability != 0 && pops >= policy.least_pops_for_repeats)
    chance *= policy.product_penalty * ChanceAbove(repeatability);
  if (chance > policy.most_chance_of_noise) return Confidence::kLow;
  return chance_of_fit <= policy.most_chance_of_noise ? Confidence::kHigh : Confidence::kModerate;
}

// A PoP that is distant from the fastest, with its extra wait per round trip.
struct DistantPop {
  PopId pop;
  float wait;
};

// Returns whether the PoPs that tie are more than odd paths: there are too many, or one's
// neighbours bear it out. They do if half of them wait far less than the `median_wait` would have
// it.
bool ShowAnotherBackend(std::span<const DistantPop> distant, double median_wait,
                        const Measurements& measurements) {
  const Policy& policy = measurements.policy();
  const auto ties = [&](const DistantPop& one) { return one.wait < policy.tie_wait_share; };
  if (static_cast<double>(std::ranges::count_if(distant, ties)) >
      policy.most_ties_share * static_cast<double>(distant.size())) {
    return true;
  }
  const auto is_borne_out = [&](const DistantPop& tie) {
    int neighbours = 0;
    int quick = 0;
    for (const DistantPop& other : distant) {
      const std::optional<double> apart_ms = LeastDistanceMs(tie.pop, other.pop, measurements);
      if (&other == &tie || !apart_ms || *apart_ms > policy.neighbour_ms) continue;
      ++neighbours;
      quick += other.wait < policy.least_wait_share * std::max(median_wait, 1.0) ? 1 : 0;
    }
    return quick > 0 && 2 * quick >= neighbours;
  };
  return std::ranges::any_of(distant,
                             [&](const DistantPop& one) { return ties(one) && is_borne_out(one); });
}

}  // namespace

string_view Name(Confidence confidence) {
  switch (confidence) {
    case Confidence::kLow:
      return "low";
    case Confidence::kModerate:
      return "moderate";
    case Confidence::kHigh:
      return "high";
  }
  return "";
}

BackendResult LocateBackend(const Timings& timings, const Measurements& measurements) {
  if (timings.summaries.empty()) return {};
  const Policy& policy = measurements.policy();
  const ProbeSummary& best =
      *std::ranges::min_element(timings.summaries, {}, &ProbeSummary::least_ms);
  BackendResult result = {.verdict = BackendVerdict::kTooFew, .best = best.pop};

  std::vector<Lag> lags;
  std::vector<DistantPop> distant;
  std::vector<float> waits;
  for (const ProbeSummary& other : timings.summaries) {
    const std::optional<double> apart_ms = LeastDistanceMs(best.pop, other.pop, measurements);
    if (&other == &best || !apart_ms) continue;
    const double extra_ms = other.least_ms - best.least_ms;
    lags.push_back({RoundTripMs(best.pop, other.pop, measurements).value_or(*apart_ms), extra_ms});
    if (*apart_ms <= policy.neighbour_ms) continue;
    // Two times that together are too short for light cannot have come from one backend.
    const bool too_short = other.least_ms + best.least_ms < *apart_ms / kPathStretch;
    waits.push_back(too_short ? 0 : static_cast<float>(extra_ms / *apart_ms));
    distant.push_back({other.pop, waits.back()});
  }
  if (distant.empty()) return result;

  const DistantPop rival = std::ranges::min(distant, {}, &DistantPop::wait);
  result.rival = rival.pop;
  result.wait_per_round_trip = Median(waits);
  if (result.wait_per_round_trip < policy.least_wait_share ||
      ShowAnotherBackend(distant, result.wait_per_round_trip, measurements)) {
    result.verdict = BackendVerdict::kSeveralPlaces;
    return result;
  }
  if (rival.wait >= policy.tie_wait_share) result.rival = kNoPop;
  if (lags.size() + 1 < policy.least_timed_pops) return result;

  const bool rises = RisesWithDistance(lags, policy);
  lags.emplace_back();  // The fastest PoP.
  const double correlation = Correlation(lags);
  result.correlation = static_cast<float>(correlation);
  if (rises)
    result.confidence = ConfidenceOf(correlation, lags.size(), timings.repeatability, policy);
  result.verdict =
      result.confidence == Confidence::kLow ? BackendVerdict::kNoise : BackendVerdict::kOnePlace;
  return result;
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
