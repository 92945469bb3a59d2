#include "tests/support/witnessed_fleet.h"

#include <algorithm>

#include "tests/support/synthetic_origins.h"

namespace uptier {

WitnessedFleet::WitnessedFleet(const Plan& plan, const std::vector<Witness>& outside,
                               const WitnessPolicy& policy)
    : plan_(plan), witness_set_(MakeWitnessSet(plan.pops(), outside)) {
  check_results_.set_policy(policy);
  Deployment deployment = plan.deployment();
  for (PopId pop = 0; pop < plan.pops().size(); ++pop) {
    const std::string& name = plan.pops()[pop].name;
    deployment.nodes[name] = {name, name, IpAddress::V4(0x0A000001 + pop)};
  }
  plan_ = PlanWithDeployment(plan_, deployment);
  assignments_ = std::make_shared<const CheckAssignments>(plan_, witness_set_, present_);
}

WitnessedFleet::Report WitnessedFleet::Check(const std::string& witness,
                                             const CheckFunction& check) const {
  Report report = {.observer = {witness}, .asked = now};
  int peers = 0;
  int peers_lost = 0;
  for (const CheckTarget* target : assignments_->For(report.observer)) {
    report.results.push_back({target->subject, check(witness, target->subject)});
    if (!target->own_peer) continue;
    ++peers;
    peers_lost += report.results.back().status == CheckStatus::kUp ? 0 : 1;
  }
  report.isolated = peers >= 2 && peers_lost == peers;
  return report;
}

void WitnessedFleet::Deliver(const Report& report) {
  check_results_.Note(report.observer, report.results, report.isolated, report.asked);
}

std::vector<HealthTransition> WitnessedFleet::Evaluate() {
  check_results_.Expire(now);
  Health health = plan_.health();
  std::vector<HealthTransition> transitions =
      evaluator_.Evaluate({plan_, witness_set_, check_results_}, health, now);
  for (const HealthTransition& transition : transitions) {
    transition.ApplyTo(health);
    if (!transition.concerns_origin() ||
        transition.kind >= HealthTransition::Kind::kMainAndStandbyDown)
      continue;
    NamedOrigin origin = *plan_.overrides().origins.Find({.hostname = transition.subject});
    origin.unproven.erase(transition.object);
    if (transition.kind != HealthTransition::Kind::kServerAdmitted)
      origin.on_standby = transition.kind == HealthTransition::Kind::kFailover;
    origin.switched_by_witnesses = true;
    SetOrigin(origin);
  }
  if (health != plan_.health()) SetHealth(health);
  if (std::vector<Observer> present = check_results_.Present(); present != present_) {
    present_ = std::move(present);
    assignments_ = std::make_shared<const CheckAssignments>(plan_, witness_set_, present_);
  }
  return transitions;
}

void WitnessedFleet::Pass(int intervals, const CheckFunction& check,
                          const std::vector<std::string>& silent) {
  for (int i = 0; i < intervals; ++i) {
    now += check_results_.policy().interval;
    for (const auto& [name, witness] : witness_set_) {
      if (std::ranges::count(silent, name) == 0) Deliver(Check(name, check));
    }
    Evaluate();
  }
}

void WitnessedFleet::SetHealth(const Health& health) {
  plan_ = PlanWithHealth(plan_, health);
  assignments_ = std::make_shared<const CheckAssignments>(plan_, witness_set_, present_);
}

void WitnessedFleet::SetOrigin(const NamedOrigin& origin) {
  plan_ = PlanWithOrigin(plan_, origin);
  assignments_ = std::make_shared<const CheckAssignments>(plan_, witness_set_, present_);
}

}  // namespace uptier
