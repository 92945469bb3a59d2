#include "store/blobs.h"

#include <algorithm>

#include "base/os/digest.h"
#include "store/layers.h"

namespace uptier {

// Part 0 is written last and deleted first, so a blob that has it is whole. A layer is written
// after its base and deleted before it, so its chain is then whole too.

namespace {

constexpr size_t kBlobBytesPerTransaction = size_t{4} << 20;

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

// The conditions spare a blob that another replica has begun to use since it was listed.
absl::Status DeleteUnlessUsed(Database& db, const std::string& digest, int64_t part) {
  if (part > 0) {
    return db.Run(
        "DELETE FROM blobs WHERE digest = ?1 AND part = ?2 AND NOT EXISTS (SELECT 1 FROM blobs "
        "WHERE "
        "digest = ?1 AND part = 0)",
        {digest, part});
  }
  RETURN_IF_ERROR(
      db.Run("DELETE FROM blobs WHERE digest = ?1 AND part = 0 AND NOT EXISTS (SELECT 1 FROM "
             "versions WHERE "
             "?1 IN (fleet, ranges, aggregate, controls, seats)) AND NOT EXISTS (SELECT 1 FROM "
             "layers WHERE "
             "base = ?1)",
             {digest}));
  return db.Run(
      "DELETE FROM layers WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM blobs WHERE digest = ?1 "
      "AND "
      "part = 0)",
      {digest});
}

}  // namespace

absl::Status CheckBlob(Database& db, string_view digest) {
  ASSIGN_OR_RETURN(const int64_t present,
                   db.QueryInt("SELECT 1 FROM blobs WHERE digest = ? AND part = 0", {digest}));
  return present != 0 || digest.empty() ? absl::OkStatus() : Swept();
}

absl::StatusOr<std::string> PutBlob(
    Store& store, const Blob& blob,
    const std::function<absl::Status(Database&, const std::string& digest)>& finish) {
  std::string digest = Sha256OfParts(blob);
  ASSIGN_OR_RETURN(const int64_t present, store.Read([&](Database& db) {
    return db.QueryInt("SELECT 1 FROM blobs WHERE digest = ? AND part = 0", {digest});
  }));
  if (present != 0 && !finish) return digest;
  size_t unwritten = present != 0 ? 0 : blob.size();
  do {
    const size_t end = unwritten;
    for (size_t bytes = 0; unwritten > 0 && (bytes < kBlobBytesPerTransaction || unwritten == 1);)
      bytes += blob[--unwritten].size();
    RETURN_IF_ERROR(store.Write([&](Database& db) {
      for (size_t part = end; part-- > unwritten;) RETURN_IF_ERROR(PutPart(db, digest, blob, part));
      if (unwritten > 0) return absl::OkStatus();
      RETURN_IF_ERROR(present != 0 ? CheckBlob(db, digest)
                                   : CheckOtherParts(db, digest, blob.size() - 1));
      return finish ? finish(db, digest) : absl::OkStatus();
    }));
  } while (unwritten > 0);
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
  ASSIGN_OR_RETURN(const LayerBases bases, store.Read(LayerBases::Read));
  std::set<std::string> in_use;
  for (const std::string& digest : keep) {
    for (const std::string& layer : bases.ChainOf(digest)) in_use.insert(layer);
  }
  struct Part {
    std::string digest;
    int64_t number;
    size_t depth;
  };
  std::vector<Part> unused;
  RETURN_IF_ERROR(store.Read([&](Database& db) {
    return db.Query(
        "SELECT digest, part FROM blobs ORDER BY digest, part", {}, [&](const Row& row) {
          if (!in_use.contains(row.Text(0)))
            unused.push_back({row.Text(0), row.Int(1), bases.ChainOf(row.Text(0)).size()});
        });
  }));
  std::ranges::stable_sort(unused, std::greater(), &Part::depth);
  for (const Part& part : unused) {
    RETURN_IF_ERROR(store.Write([&](Database& db) {
      RETURN_IF_ERROR(store.CheckFence(db));
      return DeleteUnlessUsed(db, part.digest, part.number);
    }));
  }
  return absl::OkStatus();
}

}  // namespace uptier
