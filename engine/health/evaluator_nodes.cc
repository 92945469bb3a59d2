// Health transitions of single nodes. They need no quorum, since a node can take only itself out.

#include "engine/health/evaluator.h"

namespace uptier {

std::vector<HealthTransition> EvaluateNodes(const HealthInputs& inputs, const Health& health,
                                            Timers& timers) {
  using enum HealthTransition::Kind;
  const Nodes& nodes = inputs.plan.deployment().nodes;
  std::vector<HealthTransition> transitions;
  for (const std::string& name : health.sick_nodes) {
    const auto fault = inputs.node_faults.find(name);
    const bool well = fault != inputs.node_faults.end() && fault->second.empty();
    if (!nodes.contains(name)) {
      transitions.push_back({kNodeGone, name});
    } else if (timers.Lasted("node well " + name, well, inputs.check_results.policy().hold)) {
      transitions.push_back({kNodeWell, name});
    }
  }

  // A fault that most nodes share is likely in their configuration, and the rest could not take the
  // load. Edges still go around each request that fails.
  size_t sick = health.sick_nodes.size();
  for (const auto& [name, fault] : inputs.node_faults) {
    if (fault.empty() || health.sick_nodes.contains(name) || !nodes.contains(name)) continue;
    if (2 * ++sick > nodes.size()) break;
    transitions.push_back({kNodeSick, name, fault});
  }
  return transitions;
}

}  // namespace uptier
