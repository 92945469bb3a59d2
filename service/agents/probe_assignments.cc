#include "service/agents/probe_assignments.h"

namespace uptier {
namespace {

// Up to this many origins are assigned in a few milliseconds, so a new one need not wait.
constexpr size_t kMostOriginsAssignedAtOnce = 1000;

bool MayStandIn(const Plan& earlier, const Plan& plan) {
  return plan.overrides().origins.size() > kMostOriginsAssignedAtOnce &&
         &earlier.measurements() == &plan.measurements() &&
         (&earlier.deployment() == &plan.deployment() || earlier.deployment() == plan.deployment());
}

}  // namespace

std::shared_ptr<const ProbeAssignments::Fleet> ProbeAssignments::Under(
    const std::shared_ptr<const Plan>& plan, absl::Time now, absl::Duration most_age) {
  const absl::MutexLock lock(&mutex_);
  if (latest_ != nullptr &&
      (latest_->plan == plan || (absl::AbsDuration(now - latest_->computed) < most_age &&
                                 MayStandIn(*latest_->plan, *plan))))
    return latest_;
  latest_ = std::make_shared<const Fleet>(
      Fleet{plan, now, plan->deployment().Guard(), Assigner(*plan).ForAllNodes()});
  return latest_;
}

}  // namespace uptier
