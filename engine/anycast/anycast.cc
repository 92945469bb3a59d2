#include "engine/anycast/anycast.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/policy.h"

namespace uptier {
namespace {

// Returns discs that are all apart from each other. Each must hold an instance of its own.
std::vector<Disc> SeparateDiscs(std::span<const Disc> smallest_first, double slack_km) {
  std::vector<Disc> separate;
  for (const Disc& disc : smallest_first) {
    const auto is_apart = [&](const Disc& other) {
      return other.KmTo(disc) > disc.radius_km() + other.radius_km() + slack_km;
    };
    if (std::ranges::all_of(separate, is_apart)) separate.push_back(disc);
    if (separate.size() == kMostInstancesCounted) break;
  }
  return separate;
}

// Settles the usual, unicast case with no sorting. Returns the number of discs if no two conflict,
// or nullopt if the full check must decide.
std::optional<uint16_t> CountIfAllMeet(std::span<const ProbeSummary> summaries,
                                       const Inventory& pops, const Vetting& vetting,
                                       double slack_km) {
  const auto is_disc = [&](const ProbeSummary& summary) {
    return summary.answered() && pops[summary.pop].location && !vetting.is_suspect[summary.pop];
  };
  uint64_t least = UINT64_MAX;  // As Discs sorts them.
  for (const ProbeSummary& summary : summaries) {
    if (!is_disc(summary)) continue;
    least = std::min(least, uint64_t{std::bit_cast<uint32_t>(summary.least_ms)} << 32 |
                                (&summary - summaries.data()));
  }
  if (least == UINT64_MAX) return 0;
  const ProbeSummary& smallest = summaries[static_cast<uint32_t>(least)];
  const int64_t most_age_gap = absl::ToInt64Seconds(kStragglerAge) / 2;
  // The gap between two discs is at most the sum of their shortfalls, as ForEachConflict explains.
  struct Shortfall {
    double km;
    Disc disc;
  };
  absl::InlinedVector<Shortfall, 64> shortfalls;
  for (const ProbeSummary& summary : summaries) {
    if (!is_disc(summary)) continue;
    if (std::abs(int64_t{summary.age_seconds} - smallest.age_seconds) > most_age_gap)
      return std::nullopt;
    const Disc disc = {&pops, &summary};
    shortfalls.push_back({pops.KmBetween(smallest.pop, summary.pop) - disc.radius_km(), disc});
  }
  for (const Shortfall& one : shortfalls) {
    if (2 * one.km <= slack_km) continue;  // One of two that conflict has over half of the sum.
    for (const Shortfall& other : shortfalls) {
      if (one.km + other.km > slack_km && ConflictOf(one.disc, other.disc).gap_km() > slack_km)
        return std::nullopt;
    }
  }
  return shortfalls.size();
}

}  // namespace

string_view Name(Anycast verdict) {
  switch (verdict) {
    case Anycast::kUnknown:
      return "unknown";
    case Anycast::kNo:
      return "no";
    case Anycast::kYes:
      return "yes";
  }
  return "";
}

AnycastResult CheckAnycast(std::span<const ProbeSummary> summaries, const Inventory& pops,
                           const Vetting& vetting, const Policy& policy) {
  if (const auto count = CountIfAllMeet(summaries, pops, vetting, policy.location_slack_km);
      count >= 2) {
    return {Anycast::kNo, *count, 1};
  }
  const std::vector<Disc> discs = Discs(summaries, pops, vetting.is_suspect);
  AnycastResult result = {.vantage_points = static_cast<uint16_t>(discs.size())};
  if (discs.size() < 2) return result;

  ForEachConflict(discs, policy.location_slack_km, [&](const Conflict& conflict) {
    result.proof = conflict;
    return false;
  });
  result.verdict = result.proof ? Anycast::kYes : Anycast::kNo;
  result.instances =
      result.proof ? std::max<size_t>(2, SeparateDiscs(discs, policy.location_slack_km).size()) : 1;
  return result;
}

std::vector<AnycastInstance> LocateInstances(std::span<const ProbeSummary> summaries,
                                             const AnycastResult& result, const Inventory& pops,
                                             const Vetting& vetting, const Policy& policy) {
  std::vector<AnycastInstance> instances;
  for (const Disc& disc :
       SeparateDiscs(Discs(summaries, pops, vetting.is_suspect), policy.location_slack_km)) {
    instances.push_back({disc.pop(), disc.radius_km()});
  }
  if (instances.size() >= 2) return instances;
  // The smallest disc touches all the others, so use the two that the proof shows to be apart.
  const Conflict& proof = *result.proof;
  return {{proof.a, proof.a_ms * kKmPerRoundTripMs}, {proof.b, proof.b_ms * kKmPerRoundTripMs}};
}

}  // namespace uptier
