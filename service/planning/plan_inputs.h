// The *plan inputs*, which are saved as blobs and loaded again.

#pragma once

#include <memory>
#include <string>

#include "engine/plan/operator_state.h"
#include "engine/plan/plan.h"
#include "store/history.h"
#include "store/store.h"

namespace uptier {

// Everything that a plan is made from, except hints, zone settings, named origins and their pins.
// The digests name its blobs in the store.
struct PlanInputs {
  std::shared_ptr<const Measurements> measurements;
  InputDigests digests;
  OperatorState operator_state;
  std::string operator_state_digest;
  std::shared_ptr<const StickyChoices> choices = std::make_shared<StickyChoices>();

  // Returns whether `version` was made from these inputs.
  bool IsThatOf(const VersionEntry& version) const {
    return digests == version.digests && operator_state_digest == version.operator_state;
  }

  // Returns the plan of these inputs, with the rest from `overrides`. The operator state and the
  // sticky choices replace those in `overrides`.
  Plan PlanWith(Overrides overrides, uint64_t version) const;
};

// Stores the inventory, ranges and aggregate of `measurements`, as far as they differ from those of
// `base`. Returns inputs that have no operator state or sticky choices yet.
absl::StatusOr<PlanInputs> SaveMeasurements(Store& store,
                                            std::shared_ptr<const Measurements> measurements,
                                            const PlanInputs& base = {});

// Stores `choices`, as far as they differ from those of `base`. Returns `inputs` with them in
// place.
absl::StatusOr<PlanInputs> WithChoices(Store& store, PlanInputs inputs, StickyChoices choices,
                                       const PlanInputs& base = {});

// Returns the stored sticky choices, or none if `digest` is empty. A PoP that `pops` lacks becomes
// kNoPop. If `known` has the inventory `pops`, the layers that its choices share are not read.
absl::StatusOr<StickyChoices> LoadChoices(Store& store, string_view digest, const Inventory& pops,
                                          const PlanInputs& known = {});

// Like LoadChoices, for an aggregate.
absl::StatusOr<Aggregate> LoadAggregate(Store& store, string_view digest, const Inventory& pops,
                                        const PlanInputs& known = {});

// Returns the stored measurements, under the inventory `pops` if that is not null. They gain any
// regions of `today` that they lack, so that hints to those regions go on working. What they share
// with `known` is not read again.
absl::StatusOr<std::shared_ptr<const Measurements>> LoadMeasurements(
    Store& store, const InputDigests& digests, std::shared_ptr<const Inventory> pops = nullptr,
    const Catalogue& today = {}, const PlanInputs& known = {});

absl::StatusOr<OperatorState> LoadOperatorState(Store& store, string_view digest);

// Returns the inputs of `version`. The parts that it shares with `known` are not read again.
absl::StatusOr<PlanInputs> LoadPlanInputs(Store& store, const VersionEntry& version,
                                          const PlanInputs& known = {});

}  // namespace uptier
