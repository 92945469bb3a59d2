// A value's layers in memory, where the database would hold them.

#pragma once

#include <vector>

#include "store/codec/codec.h"
#include "tests/support/matchers.h"

namespace uptier {

// It serves as a LayerSource.
struct HeldLayers {
  HeldLayers& Add(const auto& value, const Inventory& pops, const AddressFilter& only = {}) {
    EXPECT_TRUE(Encode(value, pops, only, [this](Blob layer) {
                  blobs.push_back(std::move(layer));
                  return absl::OkStatus();
                }).ok());
    return *this;
  }

  absl::Status operator()(LayerSink sink) const {
    for (const Blob& blob : blobs) RETURN_IF_ERROR(sink(blob));
    return absl::OkStatus();
  }

  std::vector<Blob> blobs;
};

}  // namespace uptier
