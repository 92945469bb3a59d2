#include "engine/stability/capacity.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "engine/stability/rebalance.h"

namespace uptier {
namespace {

// The weights of the origins that the weights file does not list, in proportion to their misses.
// Origins that are both listed and measured give the unit. With none, the mean weight stays 1.
class MeasuredWeights {
 public:
  MeasuredWeights(const Plan& plan, const Weights& listed)
      : misses_(plan.overrides().choices->demand.by_origin) {
    double listed_weight = 0;
    double listed_misses = 0;
    double other_misses = 0;
    auto others = static_cast<double>(plan.overrides().origins.size());
    for (const auto& [origin, weight] : listed)
      others -= origin.named() && plan.overrides().origins.Find(origin) != nullptr ? 1 : 0;
    for (const auto& [origin, misses] : misses_) {
      if (const auto weight = listed.find(origin); weight != listed.end()) {
        listed_weight += weight->second;
        listed_misses += misses;
      } else {
        other_misses += misses;
        others += origin.named() ? 0 : 1;
      }
    }
    if (listed_misses >= kLeastMissesForLoad) {
      weight_per_miss_ = listed_weight / listed_misses;
    } else if (other_misses >= kLeastMissesForLoad) {
      weight_per_miss_ = others / (other_misses + others);
    }
  }

  // Each origin is given one more miss, so that an idle one still takes a little room.
  double Of(const OriginId& key) const {
    const auto counted = misses_.find(key);
    if (!weight_per_miss_ || (counted == misses_.end() && !key.named())) return 1;
    return *weight_per_miss_ * (1 + (counted == misses_.end() ? 0 : counted->second));
  }

 private:
  const std::map<OriginId, double>& misses_;
  std::optional<double> weight_per_miss_;
};

void ForEachWeight(const Plan& plan, const Weights& weights,
                   absl::FunctionRef<void(const Decision&, double)> visit) {
  absl::flat_hash_set<IpAddress> named;
  for (const Registry::Entry& origin : plan.overrides().origins.all()) {
    for (const Server& server : origin->Servers()) named.insert(server.address);
  }
  const MeasuredWeights measured(plan, weights);
  for (const OriginId& origin : OriginsInUse(plan)) {
    if (!origin.named() && named.contains(origin.address)) continue;
    const auto listed = weights.find(Hints::Key(origin));
    visit(plan.Decide(origin),
          listed == weights.end() ? measured.Of(Hints::Key(origin)) : listed->second);
  }
}

void AddWeight(const UpperTiers& tiers, double weight, std::vector<double>& by_pop) {
  if (tiers.primary != kNoPop) by_pop[tiers.primary] += weight;
  for (const PopId member : tiers.spread)
    by_pop[member] += weight / static_cast<double>(tiers.spread.size());
}

}  // namespace

std::vector<OriginId> OriginsInUse(const Plan& plan) {
  std::vector<OriginId> in_use;
  for (const OriginId& origin : plan.Origins()) {
    if (!origin.named() && !in_use.empty() && in_use.back() == OriginId{origin.address})
      in_use.pop_back();
    in_use.push_back(origin);
  }
  return in_use;
}

Loads LoadsOf(const Plan& plan, const Weights& weights) {
  Loads loads = {.fixed = std::vector<double>(plan.pops().size())};
  ForEachWeight(plan, weights, [&](const Decision& decision, double weight) {
    if (const std::optional<OriginId> selection = plan.SelectionBehind(decision)) {
      loads.selections[*selection] += weight;
    } else {
      AddWeight(decision.tiers, weight, loads.fixed);
    }
  });
  return loads;
}

std::vector<double> Loads::Room(const Inventory& pops) const {
  std::vector<double> room(pops.size());
  for (PopId pop = 0; pop < pops.size(); ++pop)
    room[pop] = pops[pop].capacity.value_or(kInfinity) - fixed[pop];
  return room;
}

std::vector<double> WeightOnEach(const Plan& plan, const Weights& weights) {
  std::vector<double> total(plan.pops().size());
  for (ContourId contour = 0; contour < plan.pops().contours(); ++contour) {
    ForEachWeight(plan.In(contour), weights, [&](const Decision& decision, double weight) {
      AddWeight(decision.tiers, weight, total);
    });
  }
  return total;
}

std::vector<std::string> CapacityWarnings(const Plan& plan, const Weights& weights) {
  if (!plan.pops().AnyHasCapacity()) return {};
  const std::vector<double> loads = WeightOnEach(plan, weights);
  std::vector<std::string> warnings;
  for (PopId pop = 0; pop < plan.pops().size(); ++pop) {
    const double excess = loads[pop] - plan.pops()[pop].capacity.value_or(kInfinity);
    if (excess <= kWeightSlack) continue;
    warnings.push_back(absl::StrCat(plan.pops()[pop].name, " is over its capacity of ",
                                    *plan.pops()[pop].capacity, " by ", excess,
                                    ", and no origin that can be moved fits elsewhere"));
  }
  return warnings;
}

}  // namespace uptier
