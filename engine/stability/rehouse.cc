#include "engine/stability/rehouse.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "absl/container/btree_set.h"

namespace uptier {
namespace {

// Between two PoPs. Without a limit, the search for a weight that fits takes quadratic time.
constexpr size_t kMovesTried = 32;

// Successive shortest paths, on a graph whose nodes are PoPs and whose edges are tenants' moves.
class Rehouser {
 public:
  Rehouser(std::span<Tenant> tenants, std::vector<double> room)
      : tenants_(tenants), room_(std::move(room)), moves_(room_.size()) {
    for (size_t tenant = 0; tenant < tenants_.size(); ++tenant) Settle(tenant);
  }

  void Run() {
    std::vector<PopId> homes;
    homes.reserve(tenants_.size());
    for (const Tenant& tenant : tenants_) homes.push_back(tenant.pop);
    for (PopId pop = 0; pop < static_cast<PopId>(room_.size()); ++pop) {
      while (room_[pop] < -kWeightSlack && Relieve(pop)) {
      }
    }
    BringBack(homes);
  }

 private:
  struct Move {
    double cost_ms;
    size_t tenant;
    auto operator<=>(const Move&) const = default;
  };

  // How a chain reaches a PoP.
  struct Step {
    double cost_ms = kInfinity;
    PopId from = kNoPop;
    size_t tenant = 0;
  };

  static double CostAt(const Tenant& tenant, PopId pop) {
    return std::ranges::find(tenant.options, pop, &Candidate::pop)->cost_ms;
  }

  // A heavy tenant that leaves last can free the room that lighter ones were moved to make.
  void BringBack(std::span<const PopId> homes) {
    std::vector<Move> returns;
    for (size_t i = 0; i < tenants_.size(); ++i) {
      const double cost_ms = CostAt(tenants_[i], homes[i]) - CostAt(tenants_[i], tenants_[i].pop);
      if (cost_ms < 0) returns.push_back({cost_ms, i});
    }
    std::ranges::sort(returns, std::less());
    for (const auto& [cost_ms, tenant] : returns) {
      if (tenants_[tenant].weight <= room_[homes[tenant]] + kWeightSlack)
        Shift(tenant, homes[tenant]);
    }
  }

  void ForEachMove(size_t index, const auto& visit) {
    const Tenant& tenant = tenants_[index];
    if (tenant.weight <= 0 || std::isinf(room_[tenant.pop]))
      return;  // Nobody need ever leave there.
    const double now_ms = CostAt(tenant, tenant.pop);
    for (const Candidate& option : tenant.options) {
      if (option.pop != tenant.pop)
        visit(moves_[tenant.pop][option.pop], Move{option.cost_ms - now_ms, index});
    }
  }

  void Settle(size_t tenant) {
    room_[tenants_[tenant].pop] -= tenants_[tenant].weight;
    ForEachMove(tenant, [](auto& moves, const Move& move) { moves.insert(move); });
  }

  void Shift(size_t tenant, PopId to) {
    ForEachMove(tenant, [](auto& moves, const Move& move) { moves.erase(move); });
    room_[tenants_[tenant].pop] += tenants_[tenant].weight;
    tenants_[tenant].pop = to;
    Settle(tenant);
  }

  // The cheapest whose tenant weighs from `least` to `most`.
  const Move* Cheapest(const absl::btree_set<Move>& moves, double least, double most) const {
    size_t tried = 0;
    for (auto move = moves.begin(); move != moves.end() && tried < kMovesTried; ++move, ++tried) {
      const double weight = tenants_[move->tenant].weight;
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

  // Bellman and Ford's search. Each PoP on the way passes on at least what it lacks room for, so
  // every chain lessens the overflow.
  bool Relieve(PopId crowded) {
    std::vector<Step> steps(room_.size());
    steps[crowded].cost_ms = 0;
    std::vector<std::pair<PopId, Step>> best_chain;  // From its end.
    for (std::deque<PopId> queue = {crowded}; !queue.empty(); queue.pop_front()) {
      const PopId from = queue.front();
      const double lacking =
          from == crowded ? 0 : tenants_[steps[from].tenant].weight - std::max(0.0, room_[from]);
      for (const auto& [to, moves] : moves_[from]) {
        if (Passes(steps, from, to)) continue;
        const auto step = [&](const Move& move) {
          return Step{steps[from].cost_ms + move.cost_ms, from, move.tenant};
        };
        const Move* last = room_[to] > kWeightSlack ? Cheapest(moves, lacking, room_[to]) : nullptr;
        if (last != nullptr &&
            (best_chain.empty() || step(*last).cost_ms < best_chain.front().second.cost_ms)) {
          best_chain = {{to, step(*last)}};
          for (PopId pop = from; pop != crowded; pop = steps[pop].from)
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
    for (const auto& [to, step] : best_chain) Shift(step.tenant, to);
    return !best_chain.empty();
  }

  // Chains already lead on from `pop`, and `arrival` is heavier than they made room for.
  bool WouldOverfill(const std::vector<Step>& steps, PopId pop, const Move& arrival) const {
    return steps[pop].from != kNoPop &&
           tenants_[arrival.tenant].weight > tenants_[steps[pop].tenant].weight;
  }

  std::span<Tenant> tenants_;
  std::vector<double> room_;
  std::vector<std::map<PopId, absl::btree_set<Move>>> moves_;  // By where from, then where to.
};

}  // namespace

void Rehouse(std::span<Tenant> tenants, std::vector<double> room) {
  Rehouser(tenants, std::move(room)).Run();
}

}  // namespace uptier
