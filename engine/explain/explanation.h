// The reasons behind one decision, as data. The command line and the APIs only format it.

#pragma once

#include <optional>
#include <vector>

#include "engine/anycast/vetting.h"
#include "engine/plan/decision.h"
#include "engine/plan/eligibility.h"
#include "engine/plan/plan.h"
#include "engine/plan/pool.h"

namespace uptier {

// One PoP's standing with the origin.
struct PopLatency {
  ProbeSummary summary;
  double cost_ms;  // Infinite if it got no answer.
  Ineligibility ineligibility;
};

struct PassedOver {
  PopId pop;
  Ineligibility ineligibility;
};

// It points into the plan, and must not outlive it.
struct Explanation {
  Decision in_effect;
  Decision decision;  // As it would be with no failure. The rest describes this.
  const Range* range = nullptr;
  std::vector<PopLatency> latencies;  // Every PoP that probed the address, cheapest first.

  // If it hides its backend: this zone's timings, or null, and what they show.
  const Timings* timings = nullptr;
  BackendResult backend;
  std::vector<AnycastInstance> instances;  // Empty unless it is anycast.

  // If a contest decided: the PoPs that can serve, best first, and the seat, which may not be the
  // best.
  std::vector<Candidate> ranking;
  StickyChoice choice;

  // For a named origin. The rest describes `decision.evidence`.
  const NamedOrigin* named = nullptr;
  std::vector<Placement> placements;

  // Set when the origin takes its region's upper tiers.
  const RegionDecision* region = nullptr;
  const Vote* vote = nullptr;
  std::vector<PassedOver> passed_over;  // The region's choices that cannot serve this origin.

  bool pin_passed_over = false;  // It is pinned, but to PoPs that cannot serve it.

  std::vector<Suspect> suspects;  // PoPs that probed it, but gave no anycast evidence.
  size_t hinting_zones = 0;  // How many zones have a hint for the address, if this one has none.

  bool for_customer = false;  // Then it leaves out what only the operator can act on.

  // Null if `pop` did not probe the address.
  const PopLatency* LatencyOf(PopId pop) const;
};

Explanation Explain(const Plan& plan, const OriginId& origin, PopId edge = kNoPop);

}  // namespace uptier
