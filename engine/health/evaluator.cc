#include "engine/health/evaluator.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace uptier {

void HealthTransition::ApplyTo(Health& health) const {
  switch (kind) {
    case Kind::kWitnessed:
      health.witnessed.insert(subject);
      break;
    case Kind::kUnwitnessed:
      health.witnessed.erase(subject);
      break;
    case Kind::kAlarm:
      health.alarmed.insert(subject);
      break;
    case Kind::kAlarmCleared:
      health.alarmed.erase(subject);
      break;
    case Kind::kDown:
    case Kind::kIsolated:
      health.Forget(subject);
      health.pops[subject] = kind == Kind::kDown ? Outage::kDown : Outage::kIsolated;
      break;
    case Kind::kReached:
      health.unreached.erase(subject);
      // No edge waits out the hold for a PoP that only had no listener yet.
      std::erase_if(health.cuts, [&](const Cut& cut) { return cut.upper_tier == subject; });
      break;
    case Kind::kNotYetInUse:
      health.Forget(subject);
      health.pops[subject] = Outage::kUnproven;
      break;
    case Kind::kGone:
      health.unreached.erase(subject);
      std::erase_if(health.cuts, [&](const Cut& cut) { return cut.edge == subject; });
      [[fallthrough]];
    case Kind::kRestored:
    case Kind::kAdmitted:
      health.Forget(subject);
      break;
    case Kind::kCut:
      health.cuts.insert({subject, object});
      break;
    case Kind::kCutCleared:
      health.cuts.erase({subject, object});
      break;
    case Kind::kNodeSick:
      health.sick_nodes.insert(subject);
      break;
    case Kind::kNodeWell:
    case Kind::kNodeGone:
      health.sick_nodes.erase(subject);
      break;
    default:
      break;
  }
}

void Timers::BeginEvaluation(absl::Time now) {
  now_ = now;
  earlier_ = std::exchange(running_, {});
}

bool Timers::Lasted(const std::string& name, bool condition, absl::Duration duration) {
  if (!condition) return false;
  const auto earlier = earlier_.find(name);
  const absl::Time since = earlier == earlier_.end() ? now_ : std::min(earlier->second, now_);
  running_[name] = since;
  return now_ - since >= duration;
}

std::vector<HealthTransition> HealthEvaluator::Evaluate(const HealthInputs& inputs, Health health,
                                                        absl::Time now) {
  timers_.BeginEvaluation(now);
  std::vector<HealthTransition> transitions = EvaluatePops(inputs, health, timers_);
  std::ranges::move(EvaluateNodes(inputs, health, timers_), std::back_inserter(transitions));
  std::ranges::move(EvaluateOrigins(inputs, health, timers_), std::back_inserter(transitions));
  return transitions;
}

}  // namespace uptier
