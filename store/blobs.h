// The blobs table, which holds large values.
//
// A blob is a value that is split into parts of one row each. It is stored once, under its digest:
// the SHA-256 of its parts. Plan versions refer to their inputs by digest.

#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "store/codec/blob.h"
#include "store/store.h"

namespace uptier {

// Stores `blob` unless it is already there, and returns its digest. A large blob takes several
// transactions, so that it never keeps a customer's edit waiting. `finish` gets the digest in the
// last, or in one of its own if the blob was there.
absl::StatusOr<std::string> PutBlob(
    Store& store, const Blob& blob,
    const std::function<absl::Status(Database&, const std::string& digest)>& finish = nullptr);

// Like the other overload, for a small blob, in the caller's transaction.
absl::StatusOr<std::string> PutBlob(Database& db, const Blob& blob);

// Returns the blob with this digest, or DataLoss if it is missing or does not match the digest.
absl::StatusOr<Blob> GetBlob(Database& db, string_view digest);
inline absl::StatusOr<Blob> GetBlob(Store& store, string_view digest) {
  return store.Read([&](Database& db) { return GetBlob(db, digest); });
}

// Returns Aborted if the blob has been swept since it was put. Call this in the transaction that
// stores a reference to the blob. An empty digest means no blob, and passes.
absl::Status CheckBlob(Database& db, string_view digest);

// Deletes every blob that is neither in `keep`, nor used by a version, nor an earlier layer of such
// a blob. Only the leader may sweep.
absl::Status SweepBlobs(Store& store, const std::set<std::string>& keep);

}  // namespace uptier
