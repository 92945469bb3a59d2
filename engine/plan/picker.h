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

// Offer PoPs best first. The first eligible one becomes the primary, and the first eligible one in
// another facility the fallback.
class TierPicker {
 public:
  TierPicker(const Measurements& measurements, const Eligibility& eligibility)
      : measurements_(measurements), eligibility_(eligibility) {}

  void Offer(PopId pop);
  void Offer(const Pin& pin);

  // Offers those of the seat that are in the ranking, and then the ranking, which need not be in
  // order.
  void Offer(const StickyChoice& choice, std::span<const Candidate> ranking);

  // Offers a region's PoPs by its vote, then by geography. Gives the basis of the primary.
  Basis OfferRegion(RegionId region);

  PopId primary() const { return tiers_.primary; }
  bool has_primary() const { return tiers_.primary != kNoPop; }

  // A fallback that is still missing is the tier 1 PoP nearest to the primary. With no primary, the
  // result is a spread.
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
