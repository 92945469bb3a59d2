// Saves the parts of a PlanInputs as blobs, and loads them again.

#pragma once

#include <memory>

#include "service/planning/publisher.h"

namespace uptier {

// Stores the inventory, ranges and aggregate of `measurements`. Returns inputs that have no
// operator state or sticky choices yet.
absl::StatusOr<PlanInputs> SaveMeasurements(Store& store,
                                            std::shared_ptr<const Measurements> measurements);

// Stores `operator_state`, and returns `inputs` with it in place.
absl::StatusOr<PlanInputs> WithOperatorState(Store& store, PlanInputs inputs,
                                             OperatorState operator_state);

// Stores `choices`, and returns `inputs` with them in place.
absl::StatusOr<PlanInputs> WithChoices(Store& store, PlanInputs inputs, StickyChoices choices);

// Returns the stored sticky choices, or none if `digest` is empty. A PoP that `pops` lacks becomes
// kNoPop.
absl::StatusOr<StickyChoices> LoadChoices(Store& store, string_view digest, const Inventory& pops);

// Returns the stored measurements, under the inventory `pops` if that is not null. They gain any
// regions of `today` that they lack, so that hints to those regions go on working.
absl::StatusOr<std::shared_ptr<const Measurements>> LoadMeasurements(
    Store& store, const InputDigests& digests, std::shared_ptr<const Inventory> pops = nullptr,
    const Catalogue& today = {});

absl::StatusOr<OperatorState> LoadOperatorState(Store& store, string_view digest);

// Returns the inputs of `version`. The parts that it shares with `known` are not read again.
absl::StatusOr<PlanInputs> LoadPlanInputs(Store& store, const VersionEntry& version,
                                          PlanInputs known = {});

}  // namespace uptier
