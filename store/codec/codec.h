// Encodes the engine's values as blobs, and decodes them. stored.proto defines the format. A Decode
// function returns an error if its blob is damaged.

#pragma once

#include <string>
#include <vector>

#include "engine/plan/operator_state.h"
#include "ipranges/range_table.h"
#include "model/inventory.h"
#include "probes/aggregate.h"
#include "probes/sample_window.h"
#include "store/codec/blob.h"

namespace uptier {

Blob Encode(const Inventory& pops);
Blob Encode(const RangeTable& ranges);
Blob Encode(const OperatorState& operator_state);
Blob Encode(const SampleBatch& batch, const Inventory& pops);

// These write layers: see blob.h. A window's waiting samples are left out.
absl::Status Encode(const StickyChoices& choices, const Inventory& pops, const AddressFilter& only,
                    LayerSink sink);
absl::Status Encode(const Aggregate& aggregate, const Inventory& pops, const AddressFilter& only,
                    LayerSink sink);
absl::Status Encode(const SampleWindow& window, const Inventory& pops, const AddressFilter& only,
                    LayerSink sink);

// These return the addresses whose stored forms differ between two values of one inventory.
std::vector<IpAddress> ChangedAddresses(const Aggregate& before, const Aggregate& after);
std::vector<IpAddress> ChangedAddresses(const StickyChoices& before, const StickyChoices& after);

// Returns whether two values of one inventory are stored alike, but for the choices of addresses.
bool AreAlikeButForAddresses(const StickyChoices& a, const StickyChoices& b);

absl::StatusOr<Inventory> DecodeInventory(const Blob& blob);
// Returns the stored range table, with any regions of `more` that it lacks added to its catalogue.
absl::StatusOr<RangeTable> DecodeRanges(const Blob& blob, const Catalogue& more);
absl::StatusOr<OperatorState> DecodeOperatorState(const Blob& blob);

// Returns the pins of origins, which an operator state's blob held up to schema version 3.
absl::StatusOr<OriginPins> DecodeSchema3Pins(const Blob& blob);

// Decode values that refer to PoPs. `pops` need not be the inventory that the value was encoded
// with: PoPs that it lacks are left out.
// `base` is the value of any layers before those of `layers`.
absl::StatusOr<SampleBatch> DecodeBatch(const Blob& blob, const Inventory& pops);
absl::StatusOr<SampleWindow> DecodeWindow(LayerSource layers, const Inventory& pops);
absl::StatusOr<Aggregate> DecodeAggregate(LayerSource layers, const Inventory& pops,
                                          Aggregate base = {});
absl::StatusOr<StickyChoices> DecodeChoices(LayerSource layers, const Inventory& pops,
                                            const StickyChoices& base = {});

// Returns the first part of an aggregate's, a window's or sticky choices' blob, which lists the
// PoPs by name.
std::string EncodeHeader(const Inventory& pops, uint32_t now = 0);

// Returns the id in `pops` of each PoP that the blob's first part lists, or kNoPop where `pops`
// lacks it.
absl::StatusOr<std::vector<PopId>> DecodeHeader(const Blob& blob, const Inventory& pops);

// Returns whether each PoP has the same id in both inventories.
inline bool NumberAlike(const Inventory& a, const Inventory& b) {
  return EncodeHeader(a) == EncodeHeader(b);
}

// These return the samples with their PoP ids translated from one inventory to another.
SampleWindow Renumber(const SampleWindow& window, const Inventory& from, const Inventory& to);
SampleBatch Renumber(const SampleBatch& batch, const Inventory& from, const Inventory& to);

inline absl::Status Undecodable() {
  return absl::DataLossError("a stored value is damaged: restore the state from a backup");
}

}  // namespace uptier
