// Turns orders of preference into upper tiers. Every basis goes through here, so the rules that
// hold for all of them are kept in one place.

#pragma once

#include <optional>
#include <span>

#include "base/geo.h"
#include "engine/latency/measurements.h"
#include "engine/plan/decision.h"
#include "engine/plan/eligibility.h"
#include "engine/plan/overrides.h"

namespace uptier {

// Picks the upper tiers of one origin or region. Offer PoPs best first: the first eligible one
// becomes the primary, and the first eligible one in another facility the fallback.
//
//   TierPicker picker(measurements, eligibility);
//   picker.Offer(pin);
//   picker.OfferRegion(region);
//   const UpperTiers tiers = std::move(picker).Finish();
class TierPicker {
 public:
  TierPicker(const Measurements& measurements, const Eligibility& eligibility)
      : measurements_(measurements), eligibility_(eligibility) {}

  void Offer(PopId pop);
  void Offer(const Pin& pin);

  // Offers the PoPs of `choice` that are in `ranking`, and then the rest of `ranking`, cheapest
  // first. `ranking` need not be sorted.
  void Offer(const StickyChoice& choice, std::span<const Candidate> ranking);

  // Offers a region's PoPs by its vote, then by geography. Returns kVote if there is a primary
  // after the first step, kGeography if after the second, and otherwise kSpread.
  Basis OfferRegion(RegionId region);

  PopId primary() const { return tiers_.primary; }
  bool has_primary() const { return tiers_.primary != kNoPop; }

  // Returns the upper tiers. A fallback that is still missing is the eligible tier candidate
  // nearest to the primary. With no primary, the result is a spread.
  UpperTiers Finish() &&;

 private:
  bool full() const { return tiers_.fallback != kNoPop; }
  bool Accepts(PopId pop) const;
  const TierCandidates& candidates() const;
  void OfferNearest(const std::optional<Location>& place);
  void FillSpread();

  const Measurements& measurements_;
  Eligibility eligibility_;
  UpperTiers tiers_;
};

}  // namespace uptier
