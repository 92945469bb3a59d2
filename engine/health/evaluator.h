// Turns testimony into rulings. Like the rest of the engine, it does no I/O and reads no clock.
//
//   testimony.Expire(now);
//   for (const HealthTransition& ruling : judge.Evaluate({plan, roll, testimony}, health, now)) {
//     ruling.ApplyTo(health);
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
    kAdmitted,
    kGone,  // It has left the fleet.
    // The subject is an edge, and the object an upper tier.
    kCut,
    kCutCleared,
    // The subject is a hostname. These recur for as long as they are called for.
    kServerAdmitted,  // The object is its endpoint.
    kFailover,
    kFailback,
    kMainAndStandbyDown,  // It is down, and so is its standby.
    kStandbyDown,
  };

  Kind kind;
  std::string subject;
  std::string object;
  std::vector<MergedResult> evidence;  // For an alarm, the witnesses are the PoPs that look down.

  bool concerns_origin() const { return kind >= Kind::kServerAdmitted; }

  // Does nothing if it concerns an origin.
  void ApplyTo(Health& health) const;
};

struct HealthInputs {
  const Plan& plan;
  const WitnessSet& witness_set;
  const CheckResults& check_results;
};

// Tells how long things have been so. Not thread-safe.
class Timers {
 public:
  // Forgets each timer that the review before did not ask about.
  void BeginEvaluation(absl::Time now);

  // Whether `condition` has been true at every review for `duration`.
  bool Lasted(const std::string& name, bool condition, absl::Duration duration);

 private:
  absl::Time now_;
  std::map<std::string, absl::Time> earlier_;
  std::map<std::string, absl::Time> running_;
};

// Call Evaluate several times in each interval. Not thread-safe.
class HealthEvaluator {
 public:
  // `health` has the rulings so far. In shadow mode, the plan's own does not.
  std::vector<HealthTransition> Evaluate(const HealthInputs& inputs, Health health, absl::Time now);

 private:
  Timers timers_;
};

// Judge's two halves, in evaluator_pops.cc and evaluator_origins.cc. The first applies what it
// rules.
std::vector<HealthTransition> EvaluatePops(const HealthInputs& inputs, Health& health,
                                           Timers& timers);
std::vector<HealthTransition> EvaluateOrigins(const HealthInputs& inputs, const Health& health,
                                              Timers& timers);

}  // namespace uptier
