#include "engine/explain/suggestion.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "engine/latency/round_trip.h"
#include "engine/policy.h"

namespace uptier {

namespace {

// Returns the region whose location best explains the timings of the few fastest PoPs, or
// kNoRegion. The region must be within Policy::neighbour_ms of the very fastest. A region of the
// front door's own vendor is the likeliest, and wins if it is within Policy::same_place_ms.
RegionId RegionOfBackend(const AddressFacts& facts, const Measurements& measurements) {
  if (!facts.backend.placed()) return kNoRegion;
  std::vector<ProbeSummary> fastest = facts.timings->summaries;
  std::erase_if(fastest,
                [&](const ProbeSummary& timing) { return !measurements.LocationOf(timing.pop); });
  std::ranges::stable_sort(fastest, {}, &ProbeSummary::least_ms);
  fastest.resize(std::min(fastest.size(), kPopsComparedForSuggestion));
  if (fastest.empty() || fastest.front().pop != facts.backend.best) return kNoRegion;

  std::tuple<bool, double, RegionId> best = {true, std::numeric_limits<double>::infinity(),
                                             kNoRegion};
  for (RegionId id = 0; id < measurements.catalogue().size(); ++id) {
    const Region& region = measurements.catalogue()[id];
    const auto ms_from = [&](const ProbeSummary& timing) {
      return RoundTripMs(measurements.LocationOf(timing.pop), region.location);
    };
    const std::optional<double> nearest_ms = ms_from(fastest.front());
    if (!nearest_ms || *nearest_ms > measurements.policy().neighbour_ms) continue;
    double misfit_ms = *nearest_ms;
    for (const ProbeSummary& timing : fastest)
      misfit_ms +=
          std::abs(timing.least_ms - fastest.front().least_ms - (*ms_from(timing) - *nearest_ms)) /
          kPopsComparedForSuggestion;
    const bool own_vendor = facts.range != nullptr && facts.range->vendor == region.vendor() &&
                            *nearest_ms < measurements.policy().same_place_ms;
    best = std::min(best, {!own_vendor, misfit_ms, id});
  }
  return std::get<RegionId>(best);
}

}  // namespace

Suggester::Suggester(const Measurements& measurements, std::span<const IpAddress> addresses)
    : measurements_(measurements) {
  std::set<RegionId> regions;
  for (const IpAddress address : addresses) {
    const AddressFacts facts = measurements.About(address);
    if (!facts.hides_its_backend() && facts.region() != kNoRegion) regions.insert(facts.region());
  }
  if (regions.size() == 1) siblings_region_ = *regions.begin();
}

Suggestion Suggester::For(IpAddress address, const Zone& zone) const {
  const AddressFacts facts = measurements_.About(address, zone);
  if (const RegionId region = RegionOfBackend(facts, measurements_); region != kNoRegion)
    return {region, SuggestionEvidence::kTimings};
  if (facts.region() != kNoRegion) return {facts.region(), SuggestionEvidence::kListed};
  if (facts.hides_its_backend() && siblings_region_ != kNoRegion) {
    return {siblings_region_, SuggestionEvidence::kSiblings};
  }
  return {};
}

}  // namespace uptier
