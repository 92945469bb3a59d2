#include "engine/plan/picker.h"

#include <algorithm>
#include <limits>

namespace uptier {

bool TierPicker::Accepts(PopId pop) const {
  return !full() && eligibility_.Allows(pop) &&
         !(has_primary() && measurements_.pops().ShareFacility(pop, tiers_.primary));
}

// A named contour cannot use PoPs outside it, so with no eligible tier 1 PoP it uses its tier 2.
const TierCandidates& TierPicker::candidates() const {
  const TierCandidates& usual = measurements_.candidates(eligibility_.contour());
  const TierCandidates& tier2_candidates = measurements_.tier2_candidates(eligibility_.contour());
  const auto usable = [&](PopId pop) { return eligibility_.Allows(pop); };
  return tier2_candidates.spread_order.empty() || std::ranges::any_of(usual.spread_order, usable)
             ? usual
             : tier2_candidates;
}

void TierPicker::Offer(PopId pop) {
  if (pop != kNoPop && Accepts(pop)) (has_primary() ? tiers_.fallback : tiers_.primary) = pop;
}

void TierPicker::Offer(const Pin& pin) {
  Offer(pin.primary);
  Offer(pin.fallback);
}

void TierPicker::Offer(const StickyChoice& choice, std::span<const Candidate> ranking) {
  for (const PopId pop : {choice.primary, choice.fallback}) {
    if (pop != kNoPop && std::ranges::count(ranking, pop, &Candidate::pop) > 0) Offer(pop);
  }
  // Two scans cost far less than sorting.
  while (!full()) {
    const Candidate* best = nullptr;
    for (const Candidate& candidate : ranking) {
      if ((best == nullptr ||
           std::tie(candidate.cost_ms, candidate.pop) < std::tie(best->cost_ms, best->pop)) &&
          Accepts(candidate.pop))
        best = &candidate;
    }
    if (best == nullptr) return;
    Offer(best->pop);
  }
}

Basis TierPicker::OfferRegion(RegionId region) {
  if (const Vote& vote = measurements_.vote(region, eligibility_.contour());
      vote.ballots >= measurements_.policy().min_ballots) {
    for (size_t i = 0; i < vote.tallies.size() && !full(); ++i) Offer(vote.tallies[i].pop);
  }
  const bool by_vote = has_primary();
  OfferNearest(measurements_.catalogue()[region].location);
  if (by_vote) return Basis::kVote;
  return has_primary() ? Basis::kGeography : Basis::kSpread;
}

void TierPicker::OfferNearest(const std::optional<Location>& place) {
  while (place && !full()) {
    PopId nearest = kNoPop;
    double least = std::numeric_limits<double>::infinity();
    for (const auto& [pop, location] : candidates().located) {
      if (const double chord = place->ChordSquaredTo(location); chord < least && Accepts(pop)) {
        least = chord;
        nearest = pop;
      }
    }
    if (nearest == kNoPop) return;
    Offer(nearest);
  }
}

void TierPicker::FillSpread() {
  std::vector<PopId>& spread = tiers_.spread;
  for (const PopId pop : candidates().spread_order) {
    if (spread.size() == measurements_.policy().spread_size) break;
    // One per facility, so that any edge's two nearest make a primary and a fallback.
    const auto shares_facility = [&](PopId member) {
      return measurements_.pops().ShareFacility(pop, member);
    };
    if (eligibility_.Allows(pop) && std::ranges::none_of(spread, shares_facility)) {
      spread.push_back(pop);
    }
  }
  std::ranges::sort(spread);
}

UpperTiers TierPicker::Finish() && {
  if (full()) return std::move(tiers_);
  if (has_primary()) {
    OfferNearest(measurements_.LocationOf(tiers_.primary));
    for (const PopId pop : candidates().spread_order) {
      if (full()) break;
      Offer(pop);
    }
  } else {
    FillSpread();
  }
  return std::move(tiers_);
}

}  // namespace uptier
