// The layers table, which chains blobs into one value. store/codec/blob.h says what a layer is.
//
// A value's digest is that of its last layer. Each row names a layer's *base*, the layer before it.
// The base's digest is also the blob's last part, so a digest stands for the whole chain. A chain's
// *cost* is about the number of addresses that are read to load it.

#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/codec/blob.h"
#include "store/store.h"

namespace uptier {

// How a value differs from one that is stored.
struct ValueChange {
  std::string base;                // The stored value's digest, or empty if there is none.
  std::vector<IpAddress> changed;  // Sorted.
};

// Stores a value of `addresses` addresses, which `encode` writes, and returns its digest. Only the
// change is written, unless the chain would then cost too much more than the value alone.
absl::StatusOr<std::string> PutLayers(
    Store& store, size_t addresses, ValueChange change,
    absl::FunctionRef<absl::Status(const AddressFilter&, LayerSink)> encode);

// Returns the digests of a value's layers, the oldest first.
absl::StatusOr<std::vector<std::string>> ListLayers(Store& store, string_view digest);

// Passes the layers of `chain`, which ListLayers returned, to `sink`, from the one at index
// `first`.
absl::Status ReadLayers(Store& store, std::span<const std::string> chain, size_t first,
                        LayerSink sink);

// A copy of the table.
class LayerBases {
 public:
  static absl::StatusOr<LayerBases> Read(Database& db);

  // Like ListLayers.
  std::vector<std::string> ChainOf(const std::string& digest) const;

 private:
  std::map<std::string, std::string> bases_;
};

}  // namespace uptier
