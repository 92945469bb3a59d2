#include "bench/replay/assigned_probes.h"

#include <algorithm>
#include <vector>

#include "base/stable_hash.h"
#include "engine/probing/vantage_points.h"

namespace uptier::replay {

Anycast VerdictFromAssignedPops(const AddressFacts& facts, const Measurements& unprobed,
                                size_t wanted, uint64_t seed) {
  std::vector<PopId> fleet;
  for (const ProbeSummary& summary : facts.summaries) fleet.push_back(summary.pop);
  const VantagePoints vantage(unprobed, std::move(fleet), wanted);

  std::vector<ProbeSummary> seen;
  for (int step = 0; step < 2; ++step) {
    std::vector<PopId> assigned = vantage.Of(Scramble(StableHash(facts.address) + seed), seen);
    std::ranges::sort(assigned);
    seen.clear();
    for (const PopId pop : assigned) seen.push_back(*FindSummary(facts.summaries, pop));
  }
  return CheckAnycast(seen, unprobed.pops(), unprobed.vetting(), unprobed.policy()).verdict;
}

}  // namespace uptier::replay
