#include "engine/anycast/blame.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"

namespace uptier {
namespace {

constexpr size_t kLargestExactTangle = 40;

// Each PoP's opponents. A PoP with none is not listed.
using Graph = absl::btree_map<PopId, absl::btree_set<PopId>>;

// A set of a small tangle's PoPs, one bit each.
using Bits = uint64_t;
constexpr Bits Bit(int index) { return Bits{1} << index; }

void Remove(PopId pop, Graph& graph) {
  const auto node = graph.extract(pop);
  if (node.empty()) return;
  for (const PopId opponent : node.mapped()) {
    graph[opponent].erase(pop);
    if (graph[opponent].empty()) graph.erase(opponent);
  }
}

// The PoPs that chains of conflicts connect with `start`. Gives up once there are too many.
std::vector<PopId> Tangle(PopId start, const Graph& graph) {
  std::vector<PopId> tangle = {start};
  for (size_t next = 0; next < tangle.size(); ++next) {
    for (const PopId opponent : graph.at(tangle[next])) {
      if (std::ranges::find(tangle, opponent) == tangle.end()) tangle.push_back(opponent);
      if (tangle.size() > kLargestExactTangle) return tangle;
    }
  }
  return tangle;
}

// The fewest PoPs that cover every conflict among `members`.
int SmallestCover(std::span<const Bits> opponents, Bits members) {
  int busiest = 0;
  int most = 0;
  for (Bits rest = members; rest != 0; rest &= rest - 1) {
    const int pop = std::countr_zero(rest);
    const Bits against = opponents[pop] & members;
    const int count = std::popcount(against);
    // Blaming the only opponent of a PoP is never worse than blaming the PoP.
    if (count == 1) return 1 + SmallestCover(opponents, members & ~against);
    if (count > most) std::tie(busiest, most) = std::pair(pop, count);
  }
  if (most == 0) return 0;
  // Either the busiest PoP is wrong, or all its opponents are.
  return std::min(1 + SmallestCover(opponents, members & ~Bit(busiest)),
                  most + SmallestCover(opponents, members & ~opponents[busiest]));
}

void BlameExactly(std::span<const PopId> tangle, const Graph& graph, Blame& blame) {
  const int size = static_cast<int>(tangle.size());
  std::vector<Bits> opponents(size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      if (graph.at(tangle[i]).contains(tangle[j])) opponents[i] |= Bit(j);
    }
  }
  const Bits everyone = Bit(size) - 1;
  const int fewest = SmallestCover(opponents, everyone);
  blame.fewest += fewest;
  for (int i = 0; i < size; ++i) {
    if (SmallestCover(opponents, everyone & ~Bit(i)) < fewest) blame.pops.push_back(tangle[i]);
  }
}

}  // namespace

Blame AssignBlame(std::span<const Conflict> conflicts) {
  Graph graph;
  for (const Conflict& conflict : conflicts) {
    graph[conflict.a].insert(conflict.b);
    graph[conflict.b].insert(conflict.a);
  }
  Blame blame;
  while (!graph.empty()) {
    const PopId busiest =
        std::max_element(graph.begin(), graph.end(), [](const auto& a, const auto& b) {
          return a.second.size() < b.second.size();
        })->first;
    const std::vector<PopId> tangle = Tangle(busiest, graph);
    if (tangle.size() <= kLargestExactTangle) {
      BlameExactly(tangle, graph, blame);
      for (const PopId pop : tangle) Remove(pop, graph);
    } else {
      ++blame.fewest;
      blame.pops.push_back(busiest);
      Remove(busiest, graph);
    }
  }
  std::ranges::sort(blame.pops);
  return blame;
}

}  // namespace uptier
