// Large values, stored once under their digest.

#pragma once

#include <set>
#include <string>
#include <vector>

#include "store/codec/blob.h"
#include "store/store.h"

namespace uptier {

// Gives the digest. Each part is a transaction of its own, so a large blob never keeps a hint
// waiting.
absl::StatusOr<std::string> PutBlob(Store& store, const Blob& blob);

// DataLoss unless the blob is there and matches its digest.
absl::StatusOr<Blob> GetBlob(Database& db, string_view digest);
inline absl::StatusOr<Blob> GetBlob(Store& store, string_view digest) {
  return store.Read([&](Database& db) { return GetBlob(db, digest); });
}

// Aborted if it has been swept since it was put. An empty digest stands for no blob.
absl::Status CheckBlob(Database& db, string_view digest);

// Deletes every blob that is not in `keep`, nor named by a version.
absl::Status SweepBlobs(Store& store, const std::set<std::string>& keep);

}  // namespace uptier
