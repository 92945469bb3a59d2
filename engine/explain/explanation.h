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

// One PoP's latency to the origin, and whether it may be the origin's upper tier.
struct PopLatency {
  ProbeSummary summary;
  double cost_ms;  // Infinite if the PoP got no answer.
  Ineligibility ineligibility;
};

// A PoP that would have been chosen if it were eligible.
struct PassedOver {
  PopId pop;
  Ineligibility ineligibility;
};

// The facts behind one origin's decision. Points into the plan, and must not outlive it.
struct Explanation {
  // The decision that the edge follows now, after any failover.
  Decision in_effect;
  // The decision as it would be with no failure. The fields below describe this one.
  Decision decision;
  const Range* range = nullptr;       // The range that lists the address, if any.
  std::vector<PopLatency> latencies;  // Every PoP that probed the address, cheapest first.

  // For an address that hides its backend: the first-byte timings that the zone uses, or null, and
  // what they show.
  const Timings* timings = nullptr;
  BackendResult backend;
  bool placed_by_timings = false;          // It differs from `backend` while a change is held back.
  std::vector<AnycastInstance> instances;  // Empty unless the address is anycast.

  // If a selection decided: its eligible PoPs, best first, and its sticky choice, which may not be
  // the best.
  std::vector<Candidate> ranking;
  StickyChoice choice;

  // Set for a named origin. The fields about an address then describe `decision.evidence`.
  const NamedOrigin* named = nullptr;
  std::vector<Placement> placements;

  // Set when the origin takes its region's upper tiers.
  const RegionDecision* region = nullptr;
  const Vote* vote = nullptr;
  std::vector<PassedOver> passed_over;  // The region's choices that cannot serve this origin.

  // The suspect tier 1 PoPs that the region would have chosen by geography, had it believed them.
  std::vector<PopId> mislocated;

  bool pin_passed_over = false;  // The origin is pinned, but to no PoP that is eligible.

  // The suspect PoPs that probed the address, and were left out of the anycast check.
  std::vector<Suspect> suspects;
  // How many zones have a hint for the address, if the origin's own zone has none.
  size_t hinting_zones = 0;

  // Set by the caller, to have the text leave out what only the operator can act on.
  bool for_customer = false;

  // Returns the latency of `pop`, or null if it did not probe the address.
  const PopLatency* LatencyOf(PopId pop) const;
};

// Explains the decision for `origin` at `edge`, or with kNoPop, at no edge in particular.
Explanation Explain(const Plan& plan, const OriginId& origin, PopId edge = kNoPop);

}  // namespace uptier
