#include "engine/latency/round_trip.h"

#include "engine/latency/ranking.h"

namespace uptier {

std::optional<double> RoundTripMs(const std::optional<Location>& from,
                                  const std::optional<Location>& to) {
  if (!from || !to) return std::nullopt;
  return from->KmTo(*to) * kPathStretch / kKmPerRoundTripMs;
}

std::optional<double> RoundTripMs(PopId from, PopId to, const Measurements& measurements) {
  if (from == to) return 0;
  if (const ProbeSummary* link = measurements.probes().Between(from, to))
    return CostMs(*link, measurements.policy());
  return RoundTripMs(measurements.LocationOf(from), measurements.LocationOf(to));
}

}  // namespace uptier
