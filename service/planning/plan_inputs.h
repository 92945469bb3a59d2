// Saves and loads what a plan version rests on.

#pragma once

#include <memory>

#include "service/planning/publisher.h"

namespace uptier {

// Stores the survey's inputs. The result has no controls yet.
absl::StatusOr<PlanInputs> SaveMeasurements(Store& store,
                                            std::shared_ptr<const Measurements> measurements);

absl::StatusOr<PlanInputs> WithOperatorState(Store& store, PlanInputs inputs,
                                             OperatorState operator_state);

absl::StatusOr<PlanInputs> WithChoices(Store& store, PlanInputs inputs, StickyChoices choices);

// Those of PoPs that `pops` lacks are empty.
absl::StatusOr<StickyChoices> LoadChoices(Store& store, string_view digest, const Inventory& pops);

// The survey as it was, or under `pops` if that is not null. It gains the regions of `today` that
// it lacks, so that hints to them go on working.
absl::StatusOr<std::shared_ptr<const Measurements>> LoadMeasurements(
    Store& store, const InputDigests& digests, std::shared_ptr<const Inventory> pops = nullptr,
    const Catalogue& today = {});

absl::StatusOr<OperatorState> LoadOperatorState(Store& store, string_view digest);

// The parts that it shares with `known` are not read again.
absl::StatusOr<PlanInputs> LoadPlanInputs(Store& store, const VersionEntry& version,
                                          PlanInputs known = {});

}  // namespace uptier
