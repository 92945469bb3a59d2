#include "engine/health/pop_checks.h"

#include <algorithm>
#include <tuple>

#include "base/stable_hash.h"
#include "base/text.h"
#include "engine/plan/tiers_in_use.h"

namespace uptier {

PopChecks::Sources PopChecks::SourcesOf(const Plan& plan) {
  const Overrides& overrides = plan.overrides();
  return {&plan.measurements(),
          overrides.deployment,
          overrides.health,
          overrides.choices,
          overrides.down,
          overrides.region_pins,
          overrides.origin_pins.fingerprint()};
}

PopChecks::PopChecks(const Plan& plan, const WitnessSet& witness_set,
                     std::span<const Observer> present)
    : sources_(SourcesOf(plan)) {
  struct Checked {
    const CheckTarget* target;
    const Witness* self;
    uint64_t key;
    bool routed_through;
    std::vector<const Checker*> checkers;
  };
  std::vector<std::vector<Server>> servers(plan.pops().size());
  for (const auto& [name, node] : plan.deployment().nodes) {
    if (!node.drained)
      servers[plan.pops().Find(node.pop)].push_back({node.address, node.endpoint().port});
  }
  const Checkers checkers(witness_set, present);
  const std::vector<bool> in_use = UpperTiersInUse(plan);
  const Health& health = plan.health();
  std::map<std::string, std::vector<Checked>> by_contour;
  for (PopId id = 0; id < plan.pops().size(); ++id) {
    if (servers[id].empty()) continue;
    const std::string name = FoldCase(plan.pops()[id].name);
    const Witness& self = witness_set.at(name);
    CheckTarget& target = targets_[PopSubject(name)];
    target = {PopSubject(name), CheckTarget::Method::kPeer, std::move(servers[id])};
    target.own_peer = !health.pops.contains(name) && !health.unreached.contains(name) &&
                      std::ranges::count(plan.overrides().down, id) == 0;
    by_contour[self.contour].push_back(
        {&target, &self, StableHash(name), in_use[id],
         checkers.Draw(target, self.contour, WitnessPolicy::kCheckersPerTarget, &self)});
  }

  for (const auto& [name, witness] : witness_set) {
    // Peers that are in use come first, since only they tell a node that it is not isolated.
    std::vector<std::tuple<bool, uint64_t, const Checked*>> others;
    const uint64_t key = Scramble(StableHash(name));
    for (const Checked& pop : by_contour[witness.contour]) {
      if (pop.self != &witness)
        others.emplace_back(!pop.target->own_peer, Scramble(key ^ pop.key), &pop);
    }
    const size_t peers =
        witness.in_fleet ? std::min(others.size(), WitnessPolicy::kPeersPerNode) : others.size();
    std::ranges::nth_element(others, others.begin() + static_cast<ptrdiff_t>(peers));
    Share& share = shares_[name];
    for (const auto& [out_of_use, draw, pop] : others) {
      if (share.by_every_node.size() < peers) {
        share.by_every_node.push_back(pop->target);
      } else if (pop->routed_through ||
                 std::ranges::count(pop->checkers, &witness, &Checker::witness) > 0) {
        share.divided.push_back(pop->target);
      }
    }
  }
  ChooseNodes(plan.deployment().nodes, present);
}

void PopChecks::ChooseNodes(const Nodes& nodes, std::span<const Observer> present) {
  for (const Observer& observer : present) {
    const auto node = nodes.find(observer.node);
    if (node != nodes.end() && !node->second.drained)
      shares_[observer.witness].nodes.push_back(observer.node);
  }
  // Neighbours in this order check a PoP together, and neighbours by name may share a rack.
  for (auto& [witness, share] : shares_)
    std::ranges::sort(share.nodes, {}, [](const std::string& node) { return StableHash(node); });
}

std::vector<const CheckTarget*> PopChecks::For(const Observer& observer) const {
  const auto witness = shares_.find(observer.witness);
  if (witness == shares_.end()) return {};
  const auto& [by_every_node, divided, nodes] = witness->second;
  std::vector<const CheckTarget*> targets = by_every_node;
  // A node that is drained, or not present yet, is not counted on. It checks them all.
  const size_t place = std::ranges::find(nodes, observer.node) - nodes.begin();
  for (const CheckTarget* target : divided) {
    if (place == nodes.size() ||
        (StableHash(target->subject) % nodes.size() + place) % nodes.size() <
            WitnessPolicy::kNodesPerCheck)
      targets.push_back(target);
  }
  return targets;
}

}  // namespace uptier
