// Hysteresis. Moving an upper tier means starting with an empty cache, so a sticky choice changes
// only for a clear gain, or to keep a PoP within its capacity.

#pragma once

#include <cstdint>
#include <memory>

#include "engine/plan/plan.h"
#include "engine/plan/sticky_choices.h"
#include "engine/policy.h"
#include "model/weights.h"

namespace uptier {

// Why a new plan is being made, which decides how freely upper tiers may move.
enum class ReplanReason : uint8_t {
  kRound,         // A round has ended. Every limit of Stability applies.
  kNewEvidence,   // The operator has replaced the probes. A clear gain is taken at once.
  kSameEvidence,  // As at a restart. Nothing moves unless it must.
};

// Returns the next sticky choices. `draft` is a plan with the new measurements and the old choices,
// in which the caller may have put a newer demand.
// A PoP that is no longer eligible is replaced at once, but with kSameEvidence a drained one is
// only passed over, as it is between rounds. A contour that is under an alarm keeps its choices.
StickyChoices ApplyHysteresis(const Plan& draft, ReplanReason reason, const Stability& stability,
                              const Weights& weights);

// Returns the plan of the next round, with hysteresis applied. `overrides.choices` are the sticky
// choices of the round before.
Plan PlanRound(const std::shared_ptr<const Measurements>& measurements, Overrides overrides,
               const Stability& stability, const Weights& weights);

}  // namespace uptier
