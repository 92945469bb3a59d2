// Health transitions of origins: the admission of new servers, and switches to and from a standby.

#include <optional>

#include "engine/health/admission.h"
#include "engine/health/evaluator.h"
#include "engine/health/quorum.h"

namespace uptier {
namespace {

std::vector<MergedResult> ResultsOn(const HealthInputs& inputs, const std::string& subject,
                                    const ServerGroup& group) {
  return CountedIn(inputs.check_results.MergedOn(subject, inputs.witness_set),
                   CheckingContour(group, inputs.plan.pops()));
}

void EvaluateNewServers(const NamedOrigin& origin, const HealthInputs& inputs, const Health& health,
                        std::vector<HealthTransition>& transitions) {
  for (const Server& server : origin.Servers()) {
    const std::string endpoint = server.endpoint();
    if (!origin.unproven.contains(endpoint)) continue;
    const ServerGroup& group = origin.MemberOf(server).group;
    std::vector<MergedResult> merged_results = ResultsOn(inputs, ServerSubject(endpoint), group);
    if (Quorum(merged_results).up >= WitnessPolicy::kLeastQuorum ||
        !health.witnessed.contains(CheckingContour(group, inputs.plan.pops()))) {
      transitions.push_back({HealthTransition::Kind::kServerAdmitted, origin.registration.hostname,
                             endpoint, std::move(merged_results)});
    }
  }
}

// Returns whether at least two PoPs, and at least half of those that checked, reach the origin.
// Only PoPs fetch, so an origin that lets in only the CDN is up whatever lone witnesses find, even
// if the whole fleet is one failure domain.
bool FleetReaches(std::span<const MergedResult> merged_results) {
  const auto pops_with = [&](bool up) {
    return static_cast<size_t>(std::ranges::count_if(
        merged_results,
        [&](const MergedResult& result) { return result.witness->in_fleet && result.up() == up; }));
  };
  return pops_with(true) >= std::max(WitnessPolicy::kLeastQuorum, pops_with(false));
}

bool IsDown(std::span<const MergedResult> merged_results) {
  return Quorum(merged_results).down() && !FleetReaches(merged_results);
}
bool IsSeen(std::span<const MergedResult> merged_results) {
  return Quorum(merged_results).seen() || FleetReaches(merged_results);
}

std::optional<HealthTransition> EvaluateSwitch(const NamedOrigin& origin,
                                               const HealthInputs& inputs, Timers& timers) {
  using enum HealthTransition::Kind;
  const std::string& hostname = origin.registration.hostname;
  std::vector<MergedResult> on_main = ResultsOn(inputs, MainSubject(hostname), {});
  std::vector<MergedResult> on_standby = ResultsOn(inputs, StandbySubject(hostname), kStandbyGroup);
  if (!origin.on_standby && IsDown(on_main))
    return HealthTransition{IsSeen(on_standby) ? kFailover : kMainAndStandbyDown, hostname, "",
                            std::move(on_main)};
  const bool may_return = origin.on_standby && origin.registration.auto_failback &&
                          origin.switched_by_witnesses && IsSeen(on_main);
  if (timers.Lasted("failback " + hostname, may_return, inputs.check_results.policy().hold))
    return HealthTransition{kFailback, hostname, "", std::move(on_main)};
  if (IsDown(on_standby))
    return HealthTransition{kStandbyDown, hostname, "", std::move(on_standby)};
  return std::nullopt;
}

}  // namespace

std::vector<HealthTransition> EvaluateOrigins(const HealthInputs& inputs, const Health& health,
                                              Timers& timers) {
  const bool alarmed = health.alarmed.contains(inputs.plan.contour_name());
  std::vector<HealthTransition> transitions;
  for (const Registry::Entry& origin : inputs.plan.overrides().origins.checked()) {
    if (!origin->unproven.empty()) EvaluateNewServers(*origin, inputs, health, transitions);
    if (alarmed || !origin->registration.has_standby()) continue;
    if (std::optional<HealthTransition> transition = EvaluateSwitch(*origin, inputs, timers))
      transitions.push_back(*std::move(transition));
  }
  return transitions;
}

}  // namespace uptier
