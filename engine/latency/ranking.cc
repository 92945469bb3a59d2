#include "engine/latency/ranking.h"

#include <algorithm>
#include <limits>

namespace uptier {

namespace {

constexpr auto kCheaper = [](const Candidate& a, const Candidate& b) {
  return a.cost_ms < b.cost_ms || (a.cost_ms == b.cost_ms && a.pop < b.pop);
};

}  // namespace

double CostMs(const Measurement& measurement, const Policy& policy) {
  if (!measurement.answered()) return std::numeric_limits<double>::infinity();
  if (measurement.loss == 0) return measurement.typical_ms;
  const double retries = measurement.loss / (1.0 - measurement.loss);
  return measurement.typical_ms + retries * (measurement.typical_ms + policy.retransmission_ms);
}

void SortByCost(std::vector<Candidate>& candidates) { std::ranges::sort(candidates, kCheaper); }

void SortFirstByCost(std::vector<Candidate>& candidates, size_t places) {
  const auto middle =
      candidates.begin() + static_cast<ptrdiff_t>(std::min(places, candidates.size()));
  std::ranges::partial_sort(candidates, middle, kCheaper);
}

std::vector<Candidate> Candidates(std::span<const Measurement> measurements, const Inventory& pops,
                                  const Policy& policy) {
  std::vector<Candidate> ranking;
  ranking.reserve(measurements.size());
  for (const Measurement& measurement : measurements) {
    if (measurement.answered() && pops[measurement.pop].tier <= 2) {
      ranking.push_back({measurement.pop, CostMs(measurement, policy)});
    }
  }
  return ranking;
}

std::vector<Candidate> Rank(std::span<const Measurement> measurements, const Inventory& pops,
                            const Policy& policy) {
  std::vector<Candidate> ranking = Candidates(measurements, pops, policy);
  SortByCost(ranking);
  return ranking;
}

}  // namespace uptier
