// Orders PoPs by how well they reach a target.

#pragma once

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

// The expected time for an exchange: the typical round trip, plus the retries that loss forces.
// Infinite if it got no answer.
double CostMs(const ProbeSummary& summary, const Policy& policy);

// Cheapest first, and by name among equals.
void SortByCost(std::vector<Candidate>& candidates);

// The same for the first `places`, leaving the rest in no order.
void SortFirstByCost(std::vector<Candidate>& candidates, size_t places);

// The PoPs of tier 1 and 2 that got an answer.
std::vector<Candidate> Candidates(std::span<const ProbeSummary> summaries, const Inventory& pops,
                                  const Policy& policy);

// The same, cheapest first.
std::vector<Candidate> Rank(std::span<const ProbeSummary> summaries, const Inventory& pops,
                            const Policy& policy);

}  // namespace uptier
