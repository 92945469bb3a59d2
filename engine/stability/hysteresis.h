// Moving an upper tier empties a cache. This decides when that is worth it, and keeps each PoP
// within its capacity.

#pragma once

#include <cstdint>
#include <memory>

#include "engine/plan/plan.h"
#include "engine/plan/sticky_choices.h"
#include "engine/policy.h"
#include "model/weights.h"

namespace uptier {

enum class ReplanReason : uint8_t {
  kRound,
  kNewEvidence,   // The operator has replaced the probes. A clear gain is taken at once.
  kSameEvidence,  // As at a restart. Nothing moves unless it must.
};

// The seats for `draft`, which has the new survey and the old seats. A PoP that can no longer serve
// loses its seat at once.
StickyChoices ApplyHysteresis(const Plan& draft, ReplanReason reason, const Stability& stability,
                              const Weights& weights);

// The plan that follows from `overrides`, whose seats are those of the round before.
Plan PlanRound(const std::shared_ptr<const Measurements>& measurements, Overrides overrides,
               const Stability& stability, const Weights& weights);

}  // namespace uptier
