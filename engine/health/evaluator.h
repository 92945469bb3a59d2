// The health evaluator, which turns check results into *health transitions*: changes such as
// marking a PoP down. Like the rest of the engine, it does no I/O and reads no clock.
//
//   check_results.Expire(now);
//   const HealthInputs inputs = {plan, witness_set, check_results};
//   for (const HealthTransition& transition : evaluator.Evaluate(inputs, health, now)) {
//     transition.ApplyTo(health);
//   }

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/health/check_results.h"
#include "engine/plan/plan.h"
#include "model/health.h"

namespace uptier {

struct HealthTransition {
  enum class Kind : uint8_t {
    // The subject is a contour.
    kWitnessed,
    kUnwitnessed,
    kAlarm,
    kAlarmCleared,
    // The subject is a PoP.
    kDown,
    kIsolated,
    kRestored,
    kReached,      // A witness has reached the PoP for the first time.
    kNotYetInUse,  // The PoP fails its checks, and has never passed one.
    kAdmitted,
    kGone,  // The PoP has no node any more.
    // The subject is an edge, and the object an upper tier.
    kCut,
    kCutCleared,
    // The subject is a node.
    kNodeSick,  // The object is its fault.
    kNodeWell,
    kNodeGone,
    // The subject is a hostname. Each evaluation repeats these for as long as their cause lasts.
    kServerAdmitted,  // The object is the server's endpoint.
    kFailover,
    kFailback,
    kMainAndStandbyDown,  // The origin is down, and its standby is not known to be up.
    kStandbyDown,
  };

  Kind kind;
  std::string subject;
  std::string object;
  // The results that led to the transition. For an alarm, there is one for each PoP that looks
  // down, with that PoP as its witness.
  std::vector<MergedResult> evidence;

  bool concerns_origin() const { return kind >= Kind::kServerAdmitted; }

  // Makes the change in `health`. Does nothing for a transition that concerns an origin.
  void ApplyTo(Health& health) const;
};

// What each node's agent last said was wrong with its cache, by node name. "" means nothing.
using NodeFaults = std::map<std::string, std::string>;
inline const NodeFaults kNoNodeFaults;

struct HealthInputs {
  const Plan& plan;
  const WitnessSet& witness_set;
  const CheckResults& check_results;
  const NodeFaults& node_faults = kNoNodeFaults;
};

// Named timers that tell how long a condition has held, across evaluations. Not thread-safe.
class Timers {
 public:
  // Starts an evaluation at `now`. Forgets each timer that the previous one did not ask about.
  void BeginEvaluation(absl::Time now);

  // Returns whether `condition` has been true at every evaluation for at least `duration`.
  bool Lasted(const std::string& name, bool condition, absl::Duration duration);

 private:
  absl::Time now_;
  std::map<std::string, absl::Time> earlier_;
  std::map<std::string, absl::Time> running_;
};

// Evaluates check results, and keeps the timers that run from one evaluation to the next. Call
// Evaluate several times in each WitnessPolicy::interval. Not thread-safe.
class HealthEvaluator {
 public:
  // Returns the transitions that are due. `health` has all earlier transitions applied. It is a
  // separate argument because shadow mode does not apply them to the plan.
  std::vector<HealthTransition> Evaluate(const HealthInputs& inputs, Health health, absl::Time now);

 private:
  Timers timers_;
};

// The parts of Evaluate, each in an evaluator_*.cc. EvaluatePops also applies its transitions to
// `health`.
std::vector<HealthTransition> EvaluateNodes(const HealthInputs& inputs, const Health& health,
                                            Timers& timers);
std::vector<HealthTransition> EvaluatePops(const HealthInputs& inputs, Health& health,
                                           Timers& timers);
std::vector<HealthTransition> EvaluateOrigins(const HealthInputs& inputs, const Health& health,
                                              Timers& timers);

}  // namespace uptier
