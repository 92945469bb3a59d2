// Engine values to blobs and back. stored.proto is the format.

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
Blob Encode(const StickyChoices& choices, const Inventory& pops);
Blob Encode(const Aggregate& aggregate, const Inventory& pops);
Blob Encode(const SampleWindow& window, const Inventory& pops);

absl::StatusOr<Inventory> DecodeInventory(const Blob& blob);
// The table also gets those of `more` regions that it lacks.
absl::StatusOr<RangeTable> DecodeRanges(const Blob& blob, const Catalogue& more);
absl::StatusOr<OperatorState> DecodeOperatorState(const Blob& blob);

// `pops` need not be the inventory that was encoded with. PoPs that it lacks are left out.
absl::StatusOr<Aggregate> DecodeAggregate(const Blob& blob, const Inventory& pops);
absl::StatusOr<SampleWindow> DecodeWindow(const Blob& blob, const Inventory& pops);

absl::StatusOr<StickyChoices> DecodeChoices(const Blob& blob, const Inventory& pops);

// The first part of those three, which names the PoPs. Decoding gives each one's id in `pops`.
std::string EncodeHeader(const Inventory& pops);
absl::StatusOr<std::vector<PopId>> DecodeHeader(const Blob& blob, const Inventory& pops);

// The same samples under another inventory.
SampleWindow Renumber(const SampleWindow& window, const Inventory& from, const Inventory& to);

inline absl::Status Undecodable() {
  return absl::DataLossError("a stored value is damaged: restore the state from a backup");
}

}  // namespace uptier
