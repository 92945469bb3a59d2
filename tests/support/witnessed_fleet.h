// A synthetic fleet with its witnesses, on the real engine and a clock of its own.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/health/check_assignments.h"
#include "engine/health/evaluator.h"

namespace uptier {

// Each PoP gets one node. Health transitions take effect at once, as in enforced mode with no
// webhook to wait for.
class WitnessedFleet {
 public:
  // Returns what a witness finds when it checks a subject. Both are named as in check_results.h.
  using CheckFunction =
      std::function<CheckStatus(const std::string& witness, const std::string& subject)>;

  struct Report {
    Observer observer;
    std::vector<CheckResult> results;
    bool isolated = false;
    absl::Time asked;
  };

  WitnessedFleet(const Plan& plan, const std::vector<Witness>& outside,
                 const WitnessPolicy& policy = {});

  // Returns the report of one agent's turn, without delivering it.
  Report Check(const std::string& witness, const CheckFunction& check) const;
  void Deliver(const Report& report);
  std::vector<HealthTransition> Evaluate();

  // In each interval, every witness that is not `silent` takes a turn, and there is an evaluation.
  void Pass(int intervals, const CheckFunction& check, const std::vector<std::string>& silent = {});

  void SetHealth(const Health& health);
  void SetOrigin(const NamedOrigin& origin);

  const Plan& plan() const { return plan_; }
  const WitnessSet& witness_set() const { return witness_set_; }

  absl::Time now = absl::FromUnixSeconds(1'767'225'600);

 private:
  Plan plan_;
  WitnessSet witness_set_;
  CheckResults check_results_;
  HealthEvaluator evaluator_;
  std::vector<Observer> present_;
  std::shared_ptr<const CheckAssignments> assignments_;
};

}  // namespace uptier
