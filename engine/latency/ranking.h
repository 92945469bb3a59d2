// Ranks PoPs by their *cost* to a target: the typical round trip, plus a penalty for loss.

#pragma once

#include <limits>
#include <span>
#include <vector>

#include "engine/policy.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

struct Candidate {
  PopId pop;
  double cost_ms;
};

// Returns the expected time for an exchange: the typical round trip, plus the retries that loss
// forces. The cost is infinite if the PoP got no answer.
inline double CostMs(const ProbeSummary& summary, const Policy& policy) {
  if (!summary.answered()) return std::numeric_limits<double>::infinity();
  if (summary.loss == 0) return summary.typical_ms;
  const double retries = summary.loss / (1.0 - summary.loss);
  return summary.typical_ms + retries * (summary.typical_ms + policy.retransmission_ms);
}

// Sorts `candidates` cheapest first, and by name among equals.
void SortByCost(std::vector<Candidate>& candidates);

// Returns the PoPs of tier 1 and 2 that got an answer, with their costs.
std::vector<Candidate> Candidates(std::span<const ProbeSummary> summaries, const Inventory& pops,
                                  const Policy& policy);

// Returns Candidates(), cheapest first.
std::vector<Candidate> Rank(std::span<const ProbeSummary> summaries, const Inventory& pops,
                            const Policy& policy);

}  // namespace uptier
