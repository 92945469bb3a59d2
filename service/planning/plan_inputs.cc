#include "service/planning/plan_inputs.h"

#include <algorithm>

#include "store/blobs.h"
#include "store/codec/codec.h"
#include "store/layers.h"

namespace uptier {
namespace {

// Returns how many layers of `chain` make the value that `known` has under `digest`, or 0 if that
// is of no use under `pops`.
size_t LayersKnown(std::span<const std::string> chain, const PlanInputs& known,
                   const std::string& digest, const Inventory& pops) {
  if (known.measurements == nullptr || &known.measurements->pops() != &pops) return 0;
  const auto found = std::ranges::find(chain, digest);
  return found == chain.end() ? 0 : found - chain.begin() + 1;
}

absl::StatusOr<std::string> SaveAggregate(Store& store, const Measurements& measurements,
                                          const PlanInputs* base) {
  const Aggregate& probes = measurements.probes();
  ValueChange change;
  if (base != nullptr) {
    if (SayTheSame(base->measurements->probes(), probes)) return base->digests.aggregate;
    change = {base->digests.aggregate, ChangedAddresses(base->measurements->probes(), probes)};
  }
  return PutLayers(store, probes.addresses.size(), std::move(change),
                   [&](const AddressFilter& only, LayerSink sink) {
                     return Encode(probes, measurements.pops(), only, sink);
                   });
}

}  // namespace

Plan PlanInputs::PlanWith(Overrides overrides, uint64_t version) const {
  operator_state.ApplyTo(overrides, measurements->pops());
  overrides.choices = choices;
  return {measurements, std::move(overrides), version};
}

absl::StatusOr<PlanInputs> SaveMeasurements(Store& store,
                                            std::shared_ptr<const Measurements> measurements,
                                            const PlanInputs& base) {
  InputDigests digests = {.ranges = base.digests.ranges};
  ASSIGN_OR_RETURN(digests.fleet, PutBlob(store, Encode(measurements->pops())));
  if (digests.ranges.empty() || &base.measurements->ranges() != &measurements->ranges()) {
    ASSIGN_OR_RETURN(digests.ranges, PutBlob(store, Encode(measurements->ranges())));
  }
  ASSIGN_OR_RETURN(
      digests.aggregate,
      SaveAggregate(store, *measurements, digests.fleet == base.digests.fleet ? &base : nullptr));
  return PlanInputs{std::move(measurements), std::move(digests)};
}

absl::StatusOr<Aggregate> LoadAggregate(Store& store, string_view digest, const Inventory& pops,
                                        const PlanInputs& known) {
  ASSIGN_OR_RETURN(const std::vector<std::string> chain, ListLayers(store, digest));
  const size_t first = LayersKnown(chain, known, known.digests.aggregate, pops);
  if (first == chain.size()) return known.measurements->probes();
  return DecodeAggregate([&](LayerSink sink) { return ReadLayers(store, chain, first, sink); },
                         pops, first == 0 ? Aggregate() : known.measurements->probes());
}

absl::StatusOr<std::shared_ptr<const Measurements>> LoadMeasurements(
    Store& store, const InputDigests& digests, std::shared_ptr<const Inventory> pops,
    const Catalogue& today, const PlanInputs& known) {
  if (pops == nullptr) {
    ASSIGN_OR_RETURN(const Blob fleet, GetBlob(store, digests.fleet));
    ASSIGN_OR_RETURN(Inventory decoded, DecodeInventory(fleet));
    pops = std::make_shared<const Inventory>(std::move(decoded));
  }
  std::shared_ptr<const RangeTable> ranges;
  if (known.measurements != nullptr && known.digests.ranges == digests.ranges &&
      today.size() == 0) {
    ranges = known.measurements->shared_ranges();
  } else {
    ASSIGN_OR_RETURN(const Blob blob, GetBlob(store, digests.ranges));
    ASSIGN_OR_RETURN(RangeTable decoded, DecodeRanges(blob, today));
    ranges = std::make_shared<const RangeTable>(std::move(decoded));
  }
  ASSIGN_OR_RETURN(Aggregate aggregate, LoadAggregate(store, digests.aggregate, *pops, known));
  return std::make_shared<const Measurements>(
      std::move(pops), std::move(ranges), std::move(aggregate), Policy(), known.measurements.get());
}

absl::StatusOr<PlanInputs> WithChoices(Store& store, PlanInputs inputs, StickyChoices choices,
                                       const PlanInputs& base) {
  ValueChange change;
  if (inputs.digests.fleet == base.digests.fleet)
    change = {base.digests.choices, ChangedAddresses(*base.choices, choices)};
  if (!change.base.empty() && change.changed.empty() &&
      AreAlikeButForAddresses(*base.choices, choices)) {
    inputs.digests.choices = change.base;
  } else {
    size_t addresses = choices.addresses.size();
    for (const auto& [contour, own] : choices.contours)
      addresses = std::max(addresses, own->addresses.size());
    const auto encode = [&](const AddressFilter& only, LayerSink sink) {
      return Encode(choices, inputs.measurements->pops(), only, sink);
    };
    ASSIGN_OR_RETURN(inputs.digests.choices,
                     PutLayers(store, addresses, std::move(change), encode));
  }
  inputs.choices = std::make_shared<const StickyChoices>(std::move(choices));
  return inputs;
}

absl::StatusOr<StickyChoices> LoadChoices(Store& store, string_view digest, const Inventory& pops,
                                          const PlanInputs& known) {
  if (digest.empty()) return StickyChoices();
  ASSIGN_OR_RETURN(const std::vector<std::string> chain, ListLayers(store, digest));
  const size_t first = LayersKnown(chain, known, known.digests.choices, pops);
  if (first == chain.size()) return *known.choices;
  const auto layers = [&](LayerSink sink) { return ReadLayers(store, chain, first, sink); };
  return first == 0 ? DecodeChoices(layers, pops) : DecodeChoices(layers, pops, *known.choices);
}

absl::StatusOr<OperatorState> LoadOperatorState(Store& store, string_view digest) {
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(store, digest));
  return DecodeOperatorState(blob);
}

absl::StatusOr<PlanInputs> LoadPlanInputs(Store& store, const VersionEntry& version,
                                          const PlanInputs& known) {
  PlanInputs inputs = known;
  const InputDigests& had = known.digests;
  const InputDigests& wanted = inputs.digests = version.digests;
  if (std::tie(had.fleet, had.ranges, had.aggregate) !=
      std::tie(wanted.fleet, wanted.ranges, wanted.aggregate)) {
    // Plans that share their inventory are compared by id, and differ in far fewer entries.
    const auto pops = had.fleet == wanted.fleet ? known.measurements->shared_pops() : nullptr;
    ASSIGN_OR_RETURN(inputs.measurements, LoadMeasurements(store, wanted, pops, {}, known));
  }
  if (had.choices != wanted.choices || had.fleet != wanted.fleet) {
    ASSIGN_OR_RETURN(StickyChoices choices,
                     LoadChoices(store, wanted.choices, inputs.measurements->pops(), known));
    inputs.choices = std::make_shared<const StickyChoices>(std::move(choices));
  }
  if (std::exchange(inputs.operator_state_digest, version.operator_state) !=
      version.operator_state) {
    ASSIGN_OR_RETURN(inputs.operator_state, LoadOperatorState(store, version.operator_state));
  }
  return inputs;
}

}  // namespace uptier
