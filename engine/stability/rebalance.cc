#include "engine/stability/rebalance.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "absl/container/btree_set.h"
#include "engine/policy.h"

namespace uptier {
namespace {

// Rebalances by successive shortest paths, on a graph whose vertices are PoPs and whose edges are
// origins' moves.
class Rebalancer {
 public:
  Rebalancer(std::span<WeightedOrigin> origins, std::vector<double> room)
      : origins_(origins), room_(std::move(room)), moves_(room_.size()) {
    for (size_t origin = 0; origin < origins_.size(); ++origin) Place(origin);
  }

  void Run() {
    std::vector<PopId> starts;
    starts.reserve(origins_.size());
    for (const WeightedOrigin& origin : origins_) starts.push_back(origin.pop);
    for (PopId pop = 0; pop < static_cast<PopId>(room_.size()); ++pop) {
      while (room_[pop] < -kWeightSlack && Unload(pop)) {
      }
    }
    BringBack(starts);
  }

 private:
  struct Move {
    double cost_ms;
    size_t origin;
    auto operator<=>(const Move&) const = default;
  };

  // The last move of the cheapest known chain to a PoP, with the cost of that whole chain.
  struct Step {
    double cost_ms = kInfinity;
    PopId from = kNoPop;
    size_t origin = 0;
  };

  static double CostAt(const WeightedOrigin& origin, PopId pop) {
    return std::ranges::find(origin.options, pop, &Candidate::pop)->cost_ms;
  }

  // Moves origins back to where they started, if that is cheaper and they fit. A heavy origin that
  // leaves last can free the room that lighter ones were moved to make.
  void BringBack(std::span<const PopId> starts) {
    std::vector<Move> returns;
    for (size_t i = 0; i < origins_.size(); ++i) {
      const double cost_ms = CostAt(origins_[i], starts[i]) - CostAt(origins_[i], origins_[i].pop);
      if (cost_ms < 0) returns.push_back({cost_ms, i});
    }
    std::ranges::sort(returns, std::less());
    for (const auto& [cost_ms, origin] : returns) {
      if (origins_[origin].weight <= room_[starts[origin]] + kWeightSlack)
        Shift(origin, starts[origin]);
    }
  }

  void ForEachMove(size_t index, const auto& visit) {
    const WeightedOrigin& origin = origins_[index];
    // An origin with no weight, or at a PoP with no limit, never has to move.
    if (origin.weight <= 0 || std::isinf(room_[origin.pop])) return;
    const double now_ms = CostAt(origin, origin.pop);
    for (const Candidate& option : origin.options) {
      if (option.pop != origin.pop)
        visit(moves_[origin.pop][option.pop], Move{option.cost_ms - now_ms, index});
    }
  }

  void Place(size_t origin) {
    room_[origins_[origin].pop] -= origins_[origin].weight;
    ForEachMove(origin, [](auto& moves, const Move& move) { moves.insert(move); });
  }

  void Shift(size_t origin, PopId to) {
    ForEachMove(origin, [](auto& moves, const Move& move) { moves.erase(move); });
    room_[origins_[origin].pop] += origins_[origin].weight;
    origins_[origin].pop = to;
    Place(origin);
  }

  // Returns the cheapest of `moves` whose origin weighs from `least` to `most`, or null if the
  // first kRebalanceMovesTried have none.
  const Move* Cheapest(const absl::btree_set<Move>& moves, double least, double most) const {
    size_t tried = 0;
    for (auto move = moves.begin(); move != moves.end() && tried < kRebalanceMovesTried;
         ++move, ++tried) {
      const double weight = origins_[move->origin].weight;
      if (weight >= least - kWeightSlack && weight <= most + kWeightSlack) return &*move;
    }
    return nullptr;
  }

  static bool Passes(const std::vector<Step>& steps, PopId last, PopId pop) {
    for (; last != kNoPop; last = steps[last].from) {
      if (last == pop) return true;
    }
    return false;
  }

  // Makes the cheapest chain of moves that takes weight off `overloaded`, and returns false if
  // there is none. The search is Bellman-Ford. Each PoP on the way passes on at least what it lacks
  // room for, so every chain lessens the overload.
  bool Unload(PopId overloaded) {
    std::vector<Step> steps(room_.size());
    steps[overloaded].cost_ms = 0;
    std::vector<std::pair<PopId, Step>> best_chain;  // The last step first.
    for (std::deque<PopId> queue = {overloaded}; !queue.empty(); queue.pop_front()) {
      const PopId from = queue.front();
      const double lacking =
          from == overloaded ? 0 : origins_[steps[from].origin].weight - std::max(0.0, room_[from]);
      for (const auto& [to, moves] : moves_[from]) {
        if (Passes(steps, from, to)) continue;
        const auto step = [&](const Move& move) {
          return Step{steps[from].cost_ms + move.cost_ms, from, move.origin};
        };
        const Move* last = room_[to] > kWeightSlack ? Cheapest(moves, lacking, room_[to]) : nullptr;
        if (last != nullptr &&
            (best_chain.empty() || step(*last).cost_ms < best_chain.front().second.cost_ms)) {
          best_chain = {{to, step(*last)}};
          for (PopId pop = from; pop != overloaded; pop = steps[pop].from)
            best_chain.emplace_back(pop, steps[pop]);
        }
        const Move* onward = Cheapest(moves, lacking, kInfinity);
        if (onward != nullptr && onward != last &&
            step(*onward).cost_ms < steps[to].cost_ms - kWeightSlack &&
            !WouldOverfill(steps, to, *onward)) {
          steps[to] = step(*onward);
          queue.push_back(to);
        }
      }
    }
    for (const auto& [to, step] : best_chain) Shift(step.origin, to);
    return !best_chain.empty();
  }

  // Returns whether chains already lead on from `pop`, and `arrival` is heavier than they made room
  // for.
  bool WouldOverfill(const std::vector<Step>& steps, PopId pop, const Move& arrival) const {
    return steps[pop].from != kNoPop &&
           origins_[arrival.origin].weight > origins_[steps[pop].origin].weight;
  }

  std::span<WeightedOrigin> origins_;
  std::vector<double> room_;
  std::vector<std::map<PopId, absl::btree_set<Move>>> moves_;  // By where from, then where to.
};

}  // namespace

void RebalanceToCapacity(std::span<WeightedOrigin> origins, std::vector<double> room) {
  Rebalancer(origins, std::move(room)).Run();
}

}  // namespace uptier
