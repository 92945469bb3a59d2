#include "engine/latency/round_trip.h"

#include "engine/latency/ranking.h"

namespace uptier {

std::optional<double> RoundTripMs(const std::optional<Location>& from,
                                  const std::optional<Location>& to) {
  if (!from || !to) return std::nullopt;
  return from->KmTo(*to) * kPathStretch / kKmPerRoundTripMs;
}

std::optional<double> RoundTripMs(PopId from, PopId to, const Survey& survey) {
  if (from == to) return 0;
  if (const Measurement* link = survey.probes().Between(from, to))
    return CostMs(*link, survey.policy());
  return RoundTripMs(survey.pops()[from].location, survey.pops()[to].location);
}

}  // namespace uptier
