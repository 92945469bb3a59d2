#include "store/blobs.h"

#include "base/os/digest.h"

namespace uptier {

// Part 0 is written last and deleted first, so a blob that has it is whole.

namespace {

absl::Status Swept() { return absl::AbortedError("the leader has just tidied the database"); }

absl::Status PutPart(Database& db, const std::string& digest, const Blob& blob, size_t part) {
  return db.Run("INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                {digest, part, Bytes{blob[part]}});
}

absl::Status CheckOtherParts(Database& db, const std::string& digest, size_t expected) {
  ASSIGN_OR_RETURN(
      const size_t parts,
      db.QueryInt("SELECT count(*) FROM blobs WHERE digest = ? AND part > 0", {digest}));
  return parts == expected ? absl::OkStatus() : Swept();
}

}  // namespace

absl::Status CheckBlob(Database& db, string_view digest) {
  ASSIGN_OR_RETURN(const int64_t present,
                   db.QueryInt("SELECT 1 FROM blobs WHERE digest = ? AND part = 0", {digest}));
  return present != 0 || digest.empty() ? absl::OkStatus() : Swept();
}

absl::StatusOr<std::string> PutBlob(Store& store, const Blob& blob) {
  std::string digest = Sha256OfParts(blob);
  ASSIGN_OR_RETURN(const int64_t present, store.Read([&](Database& db) {
    return db.QueryInt("SELECT 1 FROM blobs WHERE digest = ? AND part = 0", {digest});
  }));
  for (size_t part = present != 0 ? 0 : blob.size(); part-- > 0;) {
    RETURN_IF_ERROR(store.Write([&](Database& db) {
      if (part == 0) RETURN_IF_ERROR(CheckOtherParts(db, digest, blob.size() - 1));
      return PutPart(db, digest, blob, part);
    }));
  }
  return digest;
}

absl::StatusOr<std::string> PutBlob(Database& db, const Blob& blob) {
  std::string digest = Sha256OfParts(blob);
  for (size_t part = 0; part < blob.size(); ++part)
    RETURN_IF_ERROR(PutPart(db, digest, blob, part));
  return digest;
}

absl::StatusOr<Blob> GetBlob(Database& db, string_view digest) {
  Blob blob;
  RETURN_IF_ERROR(db.Query("SELECT data FROM blobs WHERE digest = ? ORDER BY part", {digest},
                           [&](const Row& row) { blob.push_back(row.Text(0)); }));
  if (blob.empty() || Sha256OfParts(blob) != digest) {
    return absl::DataLossError(absl::StrCat(db.name(), " is damaged: restore it from a backup"));
  }
  return blob;
}

absl::Status SweepBlobs(Store& store, const std::set<std::string>& keep) {
  std::vector<std::pair<std::string, int64_t>> unused;
  RETURN_IF_ERROR(store.Read([&](Database& db) {
    return db.Query("SELECT digest, part FROM blobs ORDER BY digest, part", {},
                    [&](const Row& row) {
                      if (!keep.contains(row.Text(0))) unused.emplace_back(row.Text(0), row.Int(1));
                    });
  }));
  for (const auto& key : unused) {
    RETURN_IF_ERROR(store.Write([&](Database& db) {
      RETURN_IF_ERROR(store.CheckFence(db));
      // The conditions spare a blob that another replica has begun to use since it was listed.
      return db.Run(
          key.second == 0
              ? "DELETE FROM blobs WHERE digest = ?1 AND part = ?2 AND NOT EXISTS (SELECT 1 FROM "
                "versions WHERE ?1 IN (fleet, ranges, aggregate, controls, seats))"
              : "DELETE FROM blobs WHERE digest = ?1 AND part = ?2 AND NOT EXISTS (SELECT 1 FROM "
                "blobs WHERE digest = ?1 AND part = 0)",
          {key.first, key.second});
    }));
  }
  return absl::OkStatus();
}

}  // namespace uptier
