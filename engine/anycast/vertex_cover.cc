#include "engine/anycast/vertex_cover.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "engine/policy.h"

namespace uptier {
namespace {

// For each PoP, its neighbours: the PoPs that it conflicts with. A PoP with none is not listed.
using Graph = absl::btree_map<PopId, absl::btree_set<PopId>>;

// A set of a small component's PoPs, one bit each.
using Bits = uint64_t;
static_assert(kLargestExactComponent < 64);
constexpr Bits Bit(int index) { return Bits{1} << index; }

void Remove(PopId pop, Graph& graph) {
  const auto node = graph.extract(pop);
  if (node.empty()) return;
  for (const PopId neighbour : node.mapped()) {
    graph[neighbour].erase(pop);
    if (graph[neighbour].empty()) graph.erase(neighbour);
  }
}

// Returns the PoPs that chains of conflicts connect with `start`. Stops as soon as there are more
// than kLargestExactComponent.
std::vector<PopId> ComponentOf(PopId start, const Graph& graph) {
  std::vector<PopId> component = {start};
  for (size_t next = 0; next < component.size(); ++next) {
    for (const PopId neighbour : graph.at(component[next])) {
      if (std::ranges::find(component, neighbour) == component.end())
        component.push_back(neighbour);
      if (component.size() > kLargestExactComponent) return component;
    }
  }
  return component;
}

// Returns the least number of PoPs that cover every conflict among `members`.
int SmallestCover(std::span<const Bits> neighbours, Bits members) {
  int busiest = 0;
  int most = 0;
  for (Bits rest = members; rest != 0; rest &= rest - 1) {
    const int pop = std::countr_zero(rest);
    const Bits against = neighbours[pop] & members;
    const int count = std::popcount(against);
    // Taking a PoP's only neighbour into the cover is never worse than taking the PoP.
    if (count == 1) return 1 + SmallestCover(neighbours, members & ~against);
    if (count > most) std::tie(busiest, most) = std::pair(pop, count);
  }
  if (most == 0) return 0;
  // A cover has either the PoP with the most conflicts, or all its neighbours.
  return std::min(1 + SmallestCover(neighbours, members & ~Bit(busiest)),
                  most + SmallestCover(neighbours, members & ~neighbours[busiest]));
}

void CoverExactly(std::span<const PopId> component, const Graph& graph, VertexCover& cover) {
  const int size = static_cast<int>(component.size());
  std::vector<Bits> neighbours(size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      if (graph.at(component[i]).contains(component[j])) neighbours[i] |= Bit(j);
    }
  }
  const Bits everyone = Bit(size) - 1;
  const int fewest = SmallestCover(neighbours, everyone);
  cover.fewest += fewest;
  for (int i = 0; i < size; ++i) {
    if (SmallestCover(neighbours, everyone & ~Bit(i)) < fewest) cover.pops.push_back(component[i]);
  }
}

}  // namespace

VertexCover MinimumVertexCover(std::span<const Conflict> conflicts) {
  Graph graph;
  for (const Conflict& conflict : conflicts) {
    graph[conflict.a].insert(conflict.b);
    graph[conflict.b].insert(conflict.a);
  }
  VertexCover cover;
  while (!graph.empty()) {
    const PopId busiest =
        std::max_element(graph.begin(), graph.end(), [](const auto& a, const auto& b) {
          return a.second.size() < b.second.size();
        })->first;
    const std::vector<PopId> component = ComponentOf(busiest, graph);
    if (component.size() <= kLargestExactComponent) {
      CoverExactly(component, graph, cover);
      for (const PopId pop : component) Remove(pop, graph);
    } else {
      ++cover.fewest;
      cover.pops.push_back(busiest);
      Remove(busiest, graph);
    }
  }
  std::ranges::sort(cover.pops);
  return cover;
}

}  // namespace uptier
