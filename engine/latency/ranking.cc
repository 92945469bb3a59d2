#include "engine/latency/ranking.h"

#include <algorithm>

namespace uptier {

namespace {

constexpr auto kCheaper = [](const Candidate& a, const Candidate& b) {
  return a.cost_ms < b.cost_ms || (a.cost_ms == b.cost_ms && a.pop < b.pop);
};

}  // namespace

void SortByCost(std::vector<Candidate>& candidates) { std::ranges::sort(candidates, kCheaper); }

std::vector<Candidate> Candidates(std::span<const ProbeSummary> summaries, const Inventory& pops,
                                  const Policy& policy) {
  std::vector<Candidate> ranking;
  ranking.reserve(summaries.size());
  for (const ProbeSummary& summary : summaries) {
    if (summary.answered() && pops[summary.pop].tier <= 2) {
      ranking.push_back({summary.pop, CostMs(summary, policy)});
    }
  }
  return ranking;
}

std::vector<Candidate> Rank(std::span<const ProbeSummary> summaries, const Inventory& pops,
                            const Policy& policy) {
  std::vector<Candidate> ranking = Candidates(summaries, pops, policy);
  SortByCost(ranking);
  return ranking;
}

}  // namespace uptier
