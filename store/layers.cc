#include "store/layers.h"

#include <algorithm>
#include <future>

#include "store/blobs.h"

namespace uptier {
namespace {

// A change costs at least this many addresses, and one part in this many of the value. So a small
// value is always written whole, and a large one after a hundred changes at the latest.
constexpr size_t kLeastChangeCost = 100;
constexpr size_t kLeastChangeParts = 200;

// No message starts with a zero, so a layer that has lost its row is not taken for a whole value.
std::string BasePart(const std::string& base) { return '\0' + base; }

}  // namespace

absl::StatusOr<std::string> PutLayers(
    Store& store, size_t addresses, ValueChange change,
    absl::FunctionRef<absl::Status(const AddressFilter&, LayerSink)> encode) {
  ASSIGN_OR_RETURN(const size_t base_cost, store.Read([&](Database& db) {
    return db.QueryInt("SELECT cost FROM layers WHERE digest = ?", {change.base});
  }));
  size_t cost =
      base_cost + change.changed.size() + std::max(kLeastChangeCost, addresses / kLeastChangeParts);
  AddressFilter only = std::move(change.changed);
  std::string digest = std::move(change.base);
  if (base_cost == 0 || cost > addresses + addresses / 2) {
    only.reset();
    digest.clear();
    cost = addresses;
  }
  const auto put = [&](Blob layer) -> absl::Status {
    const std::string base = digest;
    if (!base.empty()) layer.push_back(BasePart(base));
    const auto add_row = [&](Database& db, const std::string& own) {
      RETURN_IF_ERROR(CheckBlob(db, base));
      return db.Run("INSERT INTO layers VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                    {own, base, cost});
    };
    ASSIGN_OR_RETURN(digest, PutBlob(store, layer, add_row));
    return absl::OkStatus();
  };
  // Each layer is written while the next is encoded.
  std::future<absl::Status> writing;
  const auto await = [&] { return writing.valid() ? writing.get() : absl::OkStatus(); };
  RETURN_IF_ERROR(encode(only, [&](Blob layer) {
    RETURN_IF_ERROR(await());
    writing = std::async(std::launch::async, put, std::move(layer));
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(await());
  return digest;
}

absl::StatusOr<std::vector<std::string>> ListLayers(Store& store, string_view digest) {
  ASSIGN_OR_RETURN(const LayerBases bases, store.Read(LayerBases::Read));
  return bases.ChainOf(std::string(digest));
}

absl::Status ReadLayers(Store& store, std::span<const std::string> chain, size_t first,
                        LayerSink sink) {
  for (size_t i = first; i < chain.size(); ++i) {
    ASSIGN_OR_RETURN(Blob layer, GetBlob(store, chain[i]));
    if (i > 0 && layer.back() != BasePart(chain[i - 1]))
      return absl::DataLossError("the database's layers are damaged: restore it from a backup");
    if (i > 0) layer.pop_back();
    RETURN_IF_ERROR(sink(std::move(layer)));
  }
  return absl::OkStatus();
}

absl::StatusOr<LayerBases> LayerBases::Read(Database& db) {
  LayerBases table;
  RETURN_IF_ERROR(db.Query("SELECT digest, base FROM layers WHERE base <> ''", {},
                           [&](const Row& row) { table.bases_[row.Text(0)] = row.Text(1); }));
  return table;
}

std::vector<std::string> LayerBases::ChainOf(const std::string& digest) const {
  std::vector<std::string> chain = {digest};
  // The bound ends a cycle, which only damage can make.
  for (auto row = bases_.find(digest); row != bases_.end() && chain.size() <= bases_.size();
       row = bases_.find(row->second)) {
    chain.push_back(row->second);
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace uptier
