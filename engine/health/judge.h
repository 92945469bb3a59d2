// Turns testimony into rulings. Like the rest of the engine, it does no I/O and reads no clock.
//
//   testimony.Expire(now);
//   for (const Ruling& ruling : judge.Review({plan, roll, testimony}, health, now)) {
//     ruling.ApplyTo(health);
//   }

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/health/testimony.h"
#include "engine/plan/plan.h"
#include "model/health.h"

namespace uptier {

struct Ruling {
  enum class Kind : uint8_t {
    // The subject is a contour.
    kWitnessed,
    kUnwitnessed,
    kAlarm,
    kCalm,
    // The subject is a PoP.
    kDown,
    kUnfit,
    kRestored,
    kAdmitted,
    kGone,  // It has left the fleet.
    // The subject is an edge, and the object an upper tier.
    kCut,
    kMended,
    // The subject is a hostname. These recur for as long as they are called for.
    kServerAdmitted,  // The object is its endpoint.
    kFailover,
    kFailback,
    kStranded,  // It is down, and so is its standby.
    kStandbyDown,
  };

  Kind kind;
  std::string subject;
  std::string object;
  std::vector<Opinion> evidence;  // For an alarm, the witnesses are the PoPs that look down.

  bool concerns_origin() const { return kind >= Kind::kServerAdmitted; }

  // Does nothing if it concerns an origin.
  void ApplyTo(Health& health) const;
};

struct Hearing {
  const Plan& plan;
  const Roll& roll;
  const Testimony& testimony;
};

// Tells how long things have been so. Not thread-safe.
class Timers {
 public:
  // Forgets each timer that the review before did not ask about.
  void BeginReview(absl::Time now);

  // Whether `condition` has been true at every review for `duration`.
  bool Lasted(const std::string& name, bool condition, absl::Duration duration);

 private:
  absl::Time now_;
  std::map<std::string, absl::Time> earlier_;
  std::map<std::string, absl::Time> running_;
};

// Call Review several times in each interval. Not thread-safe.
class Judge {
 public:
  // `health` has the rulings so far. In shadow mode, the plan's own does not.
  std::vector<Ruling> Review(const Hearing& hearing, Health health, absl::Time now);

 private:
  Timers timers_;
};

// Judge's two halves, in judge_pops.cc and judge_origins.cc. The first applies what it rules.
std::vector<Ruling> ReviewPops(const Hearing& hearing, Health& health, Timers& timers);
std::vector<Ruling> ReviewOrigins(const Hearing& hearing, const Health& health, Timers& timers);

}  // namespace uptier
