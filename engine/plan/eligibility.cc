#include "engine/plan/eligibility.h"

#include <algorithm>

namespace uptier {

Eligibility Eligibility::For(IpAddress address, std::span<const Measurement> measurements) const {
  Eligibility narrowed = *this;
  narrowed.needs_ipv6_ = !address.is_v4();
  // An origin that answers nobody is down or ignores probes. That says nothing about any one PoP.
  if (std::ranges::any_of(measurements, &Measurement::answered)) {
    narrowed.measurements_ = measurements;
  }
  return narrowed;
}

Eligibility Eligibility::Without(std::span<const PopId> out) const {
  Eligibility narrowed = *this;
  narrowed.out_ = out;
  return narrowed;
}

Obstacle Eligibility::ObstacleFor(PopId pop) const {
  if (pops_->ContourOf(pop) != contour_) return Obstacle::kOtherContour;
  if ((*pops_)[pop].tier == 3) return Obstacle::kTier3;
  if ((*known_)[pop] != Obstacle::kNone) return (*known_)[pop];
  if (std::ranges::count(out_, pop) > 0) return Obstacle::kOut;
  if (needs_ipv6_ && !(*pops_)[pop].ipv6) return Obstacle::kNoIpv6;
  const Measurement* measurement = FindMeasurement(measurements_, pop);
  return measurement != nullptr && !measurement->answered() ? Obstacle::kNoAnswer : Obstacle::kNone;
}

}  // namespace uptier
