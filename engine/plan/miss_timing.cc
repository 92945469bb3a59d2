#include "engine/plan/miss_timing.h"

#include <algorithm>
#include <span>

namespace uptier {

MissTiming MissTimingOf(PopId edge, const NamedOrigin& origin, const Decision& decision,
                        const Plan& plan) {
  const bool hides_backend = decision.anycast.verdict == Anycast::kYes || decision.front_door;
  const bool is_placed = decision.basis == Basis::kBackendProbe;
  if (edge == kNoPop || !hides_backend || !origin.registration.probe_path.empty() ||
      decision.spread_by_choice || (!is_placed && decision.basis != Basis::kSpread))
    return MissTiming::kNone;
  const Measurements& measurements = plan.measurements();
  std::span members(measurements.candidates(plan.pops().ContourOf(edge)).spread_order);
  members = members.first(std::min(members.size(), measurements.policy().spread_size));
  return is_placed && !origin.registration.upper_tiers_only && std::ranges::count(members, edge) > 0
             ? MissTiming::kAlsoSamples
             : MissTiming::kTimesFetches;
}

}  // namespace uptier
