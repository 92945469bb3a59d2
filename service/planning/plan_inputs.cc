#include "service/planning/plan_inputs.h"

#include "store/blobs.h"
#include "store/codec/codec.h"

namespace uptier {

Plan PlanInputs::PlanWith(Overrides overrides, uint64_t version) const {
  operator_state.ApplyTo(overrides, measurements->pops());
  overrides.choices = choices;
  return {measurements, std::move(overrides), version};
}

absl::StatusOr<PlanInputs> SaveMeasurements(Store& store,
                                            std::shared_ptr<const Measurements> measurements) {
  InputDigests digests;
  ASSIGN_OR_RETURN(digests.fleet, PutBlob(store, Encode(measurements->pops())));
  ASSIGN_OR_RETURN(digests.ranges, PutBlob(store, Encode(measurements->ranges())));
  ASSIGN_OR_RETURN(digests.aggregate,
                   PutBlob(store, Encode(measurements->probes(), measurements->pops())));
  return PlanInputs{std::move(measurements), std::move(digests)};
}

absl::StatusOr<std::shared_ptr<const Measurements>> LoadMeasurements(
    Store& store, const InputDigests& digests, std::shared_ptr<const Inventory> pops,
    const Catalogue& today) {
  if (pops == nullptr) {
    ASSIGN_OR_RETURN(const Blob fleet, GetBlob(store, digests.fleet));
    ASSIGN_OR_RETURN(Inventory decoded, DecodeInventory(fleet));
    pops = std::make_shared<const Inventory>(std::move(decoded));
  }
  ASSIGN_OR_RETURN(Blob blob, GetBlob(store, digests.ranges));
  ASSIGN_OR_RETURN(RangeTable ranges, DecodeRanges(blob, today));
  ASSIGN_OR_RETURN(blob, GetBlob(store, digests.aggregate));
  ASSIGN_OR_RETURN(Aggregate aggregate, DecodeAggregate(blob, *pops));
  return std::make_shared<const Measurements>(
      std::move(pops), std::make_shared<const RangeTable>(std::move(ranges)), std::move(aggregate));
}

absl::StatusOr<PlanInputs> WithChoices(Store& store, PlanInputs inputs, StickyChoices choices) {
  ASSIGN_OR_RETURN(inputs.digests.choices,
                   PutBlob(store, Encode(choices, inputs.measurements->pops())));
  inputs.choices = std::make_shared<const StickyChoices>(std::move(choices));
  return inputs;
}

absl::StatusOr<StickyChoices> LoadChoices(Store& store, string_view digest, const Inventory& pops) {
  if (digest.empty()) return StickyChoices();
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(store, digest));
  return DecodeChoices(blob, pops);
}

absl::StatusOr<OperatorState> LoadOperatorState(Store& store, string_view digest) {
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(store, digest));
  return DecodeOperatorState(blob);
}

absl::StatusOr<PlanInputs> LoadPlanInputs(Store& store, const VersionEntry& version,
                                          PlanInputs known) {
  const InputDigests had = std::exchange(known.digests, version.digests);
  const InputDigests& wanted = version.digests;
  if (std::tie(had.fleet, had.ranges, had.aggregate) !=
      std::tie(wanted.fleet, wanted.ranges, wanted.aggregate)) {
    // Plans that share their inventory are compared by id, and differ in far fewer entries.
    const auto pops = had.fleet == wanted.fleet ? known.measurements->shared_pops() : nullptr;
    ASSIGN_OR_RETURN(known.measurements, LoadMeasurements(store, wanted, pops));
  }
  if (had.choices != wanted.choices || had.fleet != wanted.fleet) {
    ASSIGN_OR_RETURN(StickyChoices choices,
                     LoadChoices(store, wanted.choices, known.measurements->pops()));
    known.choices = std::make_shared<const StickyChoices>(std::move(choices));
  }
  if (std::exchange(known.operator_state_digest, version.operator_state) !=
      version.operator_state) {
    ASSIGN_OR_RETURN(known.operator_state, LoadOperatorState(store, version.operator_state));
  }
  return known;
}

}  // namespace uptier
