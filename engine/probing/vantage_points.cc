#include "engine/probing/vantage_points.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "base/stable_hash.h"
#include "base/text.h"

namespace uptier {
namespace {

// Splits `members` into about `wanted` groups that are far apart. Each group's centre is the PoP
// furthest from the centres before it, and every PoP joins its nearest centre.
std::vector<std::vector<PopId>> SeparateGroups(std::span<const PopId> members,
                                               const Inventory& pops, size_t wanted) {
  struct Member {
    PopId pop;
    size_t group = 0;
    double gap = std::numeric_limits<double>::infinity();
  };
  std::vector<Member> located;
  std::vector<PopId> unlocated;
  for (const PopId pop : members) {
    if (pops[pop].location) {
      located.push_back({pop});
    } else {
      unlocated.push_back(pop);
    }
  }
  std::vector<std::vector<PopId>> groups(std::min(wanted, located.size()));
  for (size_t group = 0; group < groups.size(); ++group) {
    Member& centre = *std::ranges::max_element(located, {}, &Member::gap);
    centre = {centre.pop, group, -1};
    for (Member& member : located) {
      const double gap = pops[member.pop].location->ChordSquaredTo(*pops[centre.pop].location);
      if (gap < member.gap) member = {member.pop, group, gap};
    }
  }
  for (const Member& member : located) groups[member.group].push_back(member.pop);

  // PoPs with no coordinates prove nothing about anycast, but one of them may be the fastest.
  const size_t first = groups.size();
  const size_t extra = std::min(unlocated.size(), std::max<size_t>(1, wanted - first));
  groups.resize(first + extra);
  for (size_t i = 0; i < unlocated.size(); ++i) groups[first + i % extra].push_back(unlocated[i]);
  return groups;
}

// Returns, for each PoP of `pops`, the square root of how many of `members` are within kMetroKm of
// it, itself included. The root keeps one large city from supplying every vantage point.
std::vector<double> HubWeights(std::vector<PopId> members, const Measurements& measurements) {
  std::erase_if(members, [&](PopId pop) { return !measurements.LocationOf(pop); });
  const auto place = [&](size_t i) -> const Location& {
    return *measurements.LocationOf(members[i]);
  };
  std::ranges::sort(members, {},
                    [&](PopId pop) { return measurements.LocationOf(pop)->latitude(); });
  constexpr double kMetroDegrees = 180 * kMetroKm / kHalfCircumferenceKm;
  std::vector<double> weights(measurements.pops().size());
  for (size_t i = 0; i < members.size(); ++i) {
    for (size_t j = i + 1;
         j < members.size() && place(j).latitude() - place(i).latitude() <= kMetroDegrees; ++j) {
      if (place(i).KmToAtMost(place(j)) > kMetroKm) continue;
      ++weights[members[i]];
      ++weights[members[j]];
    }
    weights[members[i]] = std::sqrt(weights[members[i]] + 1);
  }
  return weights;
}

}  // namespace

VantagePoints::VantagePoints(const Measurements& measurements, std::vector<PopId> probers,
                             size_t wanted)
    : measurements_(measurements),
      probers_(std::move(probers)),
      wanted_(wanted),
      groups_(SeparateGroups(probers_, measurements.pops(), (wanted + 1) / 2)),
      keys_(measurements.pops().size()),
      hub_weights_(HubWeights(probers_, measurements)) {
  for (const PopId pop : probers_) keys_[pop] = StableHash(FoldCase(measurements.pops()[pop].name));
}

std::vector<PopId> VantagePoints::Of(uint64_t key, std::span<const ProbeSummary> summaries) const {
  if (probers_.size() <= wanted_) return probers_;
  std::vector<PopId> chosen = FirstStep(key);
  std::vector<ProbeSummary> first;
  for (const PopId pop : chosen) {
    if (const ProbeSummary* summary = FindSummary(summaries, pop)) first.push_back(*summary);
  }
  if (!first.empty()) Fill(key, SecondStepCandidates(first), chosen);
  return chosen;
}

std::vector<PopId> VantagePoints::FarApart(uint64_t key) const {
  std::vector<PopId> chosen = FirstStep(key);
  Fill(key, probers_, chosen);
  return chosen;
}

std::vector<PopId> VantagePoints::FirstStep(uint64_t key) const {
  std::vector<PopId> chosen;
  chosen.reserve(wanted_);
  for (const std::vector<PopId>& group : groups_) {
    // Rendezvous hashing, so that a new PoP takes over little more than its own share.
    chosen.push_back(std::ranges::max(group, {}, [&](PopId pop) {
      return std::pair(Merit(pop, key), Scramble(key ^ keys_[pop]));
    }));
  }
  return chosen;
}

std::vector<PopId> VantagePoints::SecondStepCandidates(std::span<const ProbeSummary> first) const {
  const Vetting& vetting = measurements_.vetting();
  const std::vector<Disc> discs = Discs(first, measurements_.pops(), vetting.is_suspect);
  if (discs.empty() ||
      CheckAnycast(first, measurements_.pops(), vetting, measurements_.policy()).proof) {
    return probers_;
  }
  // The one place that fits lies in the smallest disc.
  const double reach_km = std::max(discs.front().radius_km(), kSecondStepKm);
  std::vector<std::pair<double, PopId>> by_distance;
  for (const PopId pop : probers_) {
    const std::optional<Location>& place = measurements_.LocationOf(pop);
    by_distance.emplace_back(
        place ? place->KmToAtMost(discs.front().centre()) : 2 * kHalfCircumferenceKm, pop);
  }
  const auto within = std::ranges::count_if(
      by_distance, [&](const auto& entry) { return entry.first <= reach_km; });
  // Where the fleet is sparse, the nearest PoPs beyond the reach make up the number.
  const auto end = by_distance.begin() + std::max(within, static_cast<ptrdiff_t>(wanted_));
  std::ranges::nth_element(by_distance, end);
  std::vector<PopId> candidates;
  for (const auto& [km, pop] : std::span(by_distance.begin(), end)) candidates.push_back(pop);
  return candidates;
}

void VantagePoints::Fill(uint64_t key, std::span<const PopId> candidates,
                         std::vector<PopId>& chosen) const {
  struct Option {
    PopId pop;
    double merit;
    double gap_km = kWellSeparatedKm;  // To the nearest PoP that is chosen.
  };
  std::vector<Option> options;
  options.reserve(candidates.size());
  for (const PopId pop : candidates) options.push_back({pop, Merit(pop, key)});
  const auto take = [&](PopId taken) {
    std::erase_if(options, [&](const Option& option) { return option.pop == taken; });
    const std::optional<Location>& there = measurements_.LocationOf(taken);
    for (Option& option : options) {
      if (const std::optional<Location>& here = measurements_.LocationOf(option.pop); here && there)
        option.gap_km = std::min(option.gap_km, here->KmToAtMost(*there));
    }
  };
  std::ranges::for_each(chosen, take);
  while (chosen.size() < wanted_ && !options.empty()) {
    const Option best = std::ranges::max(options, {}, [&](const Option& option) {
      return std::pair(option.gap_km * option.merit, Scramble(key ^ keys_[option.pop]));
    });
    chosen.push_back(best.pop);
    take(best.pop);
  }
}

double VantagePoints::Merit(PopId pop, uint64_t key) const {
  if (measurements_.vetting().is_suspect[pop]) return 0;
  return hub_weights_[pop] * (1 + std::ldexp(static_cast<double>(Scramble(key ^ keys_[pop])), -64));
}

}  // namespace uptier
