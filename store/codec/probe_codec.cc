// Encodes and decodes the blobs that grow with the number of origins: aggregates, windows and
// batches.

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/parallel.h"
#include "base/runs.h"
#include "store/codec/codec.h"
#include "stored.pb.h"

namespace uptier {
namespace {

using StoredTarget = stored::Targets::Target;

// A part ends once its lists have this many elements each, and a layer has this many addresses.
constexpr size_t kElementsPerPart = 100'000;
constexpr size_t kTargetsPerLayer = 32 * kItemsPerSlice;

// Builds the parts of a blob of targets, and starts a new one whenever the current one is full.
class TargetWriter {
 public:
  // Returns the message for a new target, to be filled before the next call.
  StoredTarget& Add(const Target& target) {
    Flush();
    StoredTarget& out = *one_.add_targets();
    if (const PopId* pop = std::get_if<PopId>(&target)) {
      out.set_pop(*pop);
      return out;
    }
    const IpAddress::Bytes bytes = std::get<IpAddress>(target).ToBytes();
    out.set_address(bytes.data(), bytes.size());
    return out;
  }

  Blob Finish() && {
    Flush();
    return std::move(parts_);
  }

 private:
  // Messages that are joined are one message with the targets of all. Each target is therefore
  // serialized at once, and the next reuses its memory.
  void Flush() {
    if (one_.targets().empty()) return;
    if (parts_.empty() || elements_ >= kElementsPerPart) {
      parts_.emplace_back();
      elements_ = 0;
    }
    elements_ += one_.targets(0).probers_size() + 1;
    one_.AppendToString(&parts_.back());
    one_.Clear();
  }

  Blob parts_;
  stored::Targets one_;
  size_t elements_ = 0;
};

// Appends `parts` to `blob`, and joins those that are small.
void AppendParts(Blob parts, Blob& blob) {
  constexpr size_t kFullPartBytes = size_t{2} << 20;
  for (std::string& part : parts) {
    if (blob.size() > 1 && blob.back().size() < kFullPartBytes) {
      blob.back() += part;
    } else {
      blob.push_back(std::move(part));
    }
  }
}

// Writes `rows`, which are sorted by `address_of`, as layers. The last one also has `mesh`.
template <typename Row>
absl::Status WriteLayers(const std::string& header, std::span<const Row> rows, auto address_of,
                         auto add_row, Blob mesh, const AddressFilter& only, LayerSink sink) {
  const auto add = [&](size_t index, TargetWriter& writer) {
    if (!only) return add_row(rows[index], writer);
    const IpAddress address = (*only)[index];
    const auto row = std::ranges::lower_bound(rows, address, {}, address_of);
    if (row != rows.end() && std::invoke(address_of, *row) == address) return add_row(*row, writer);
    writer.Add(address).set_gone(true);
  };
  const size_t count = only ? only->size() : rows.size();
  for (size_t done = 0;; done += kTargetsPerLayer) {
    const auto write_slice = [&](size_t first, size_t end) {
      TargetWriter writer;
      for (size_t i = first; i < end; ++i) add(done + i, writer);
      return std::move(writer).Finish();
    };
    Blob layer = {header};
    for (Blob& parts : MapSlices(std::min(kTargetsPerLayer, count - done), write_slice))
      AppendParts(std::move(parts), layer);
    if (done + kTargetsPerLayer >= count) {
      AppendParts(std::move(mesh), layer);
      return sink(std::move(layer));
    }
    RETURN_IF_ERROR(sink(std::move(layer)));
  }
}

void AddZone(const ZoneUse& use, uint32_t unix_seconds, StoredTarget& out) {
  stored::Targets::Zone& zone = *out.add_zones();
  zone.set_name(use.zone.name());
  zone.set_timed(use.timed);
  zone.set_unix_seconds(unix_seconds);
}

// Fills `list` with one field of each summary, unless they are all 0.
void AddUnlessZero(std::span<const ProbeSummary> summaries, float ProbeSummary::*field,
                   google::protobuf::RepeatedField<float>& list) {
  if (std::ranges::count(summaries, 0.0F, field) == std::ssize(summaries)) return;
  for (const ProbeSummary& summary : summaries) list.Add(summary.*field);
}

float AtOrZero(const google::protobuf::RepeatedField<float>& list, int index) {
  return index < list.size() ? list[index] : 0;
}

void AddSummaries(std::span<const ProbeSummary> summaries, StoredTarget& out) {
  for (const ProbeSummary& measured : summaries) {
    out.add_probers(measured.pop);
    out.add_samples(measured.samples);
    out.add_loss(measured.loss);
    out.add_least_ms(measured.least_ms);
    out.add_typical_ms(measured.typical_ms);
    out.add_first_round_ms(measured.first_round_ms);
    out.add_last_round_ms(measured.last_round_ms);
    out.add_age_seconds(measured.age_seconds);
  }
  AddUnlessZero(summaries, &ProbeSummary::set_aside_ms, *out.mutable_set_aside_ms());
  AddUnlessZero(summaries, &ProbeSummary::mean_round_ms, *out.mutable_mean_round_ms());
  AddUnlessZero(summaries, &ProbeSummary::worst_round_ms, *out.mutable_worst_round_ms());
}

void AddProbedAddress(const ProbedAddress& probed, TargetWriter& writer) {
  StoredTarget& out = writer.Add(probed.address);
  out.set_as_of(probed.as_of);
  AddSummaries(probed.summaries.Unpack(), out);
  for (const ZoneUse& use : probed.zones) AddZone(use, 0, out);
  for (const Timings& timings : probed.timings) {
    StoredTarget& timed = writer.Add(probed.address);
    timed.set_timed_zone(timings.zone.name());
    timed.set_repeatability(timings.repeatability);
    AddSummaries(timings.summaries, timed);
  }
}

void AddEntries(std::span<const SampleSeries::Entry> entries, StoredTarget& out) {
  for (const SampleSeries::Entry& entry : entries) {
    out.add_probers(entry.pop);
    out.add_unix_seconds(entry.unix_seconds);
    out.add_rtt_ms(entry.rtt_ms);
  }
}

void AddSeries(const Target& target, const SampleSeries& series, TargetWriter& writer) {
  StoredTarget& out = writer.Add(target);
  AddEntries(series.entries, out);
  for (const SampleSeries::ZoneEntry& zone : series.zones)
    AddZone(zone.use, zone.unix_seconds, out);
  for (const auto& [zone, entries] : series.timings) {
    StoredTarget& timed = writer.Add(target);
    timed.set_timed_zone(zone.name());
    AddEntries(entries, timed);
  }
}

// A stored target, with its PoP ids translated to the current inventory.
struct DecodedTarget {
  Target target;
  std::vector<PopId> probers;  // kNoPop for a PoP that has left the fleet.
  std::vector<SampleSeries::ZoneEntry> zones;
  std::optional<Zone> timed_zone;
  const StoredTarget& lists;

  // Returns whether each of `sizes` equals the number of probers.
  bool InStep(std::initializer_list<int> sizes) const {
    return std::ranges::count(sizes, lists.probers_size()) == std::ssize(sizes);
  }

  // These two return nullopt if the target is malformed.
  std::optional<std::vector<ProbeSummary>> Summaries() const {
    const StoredTarget& in = lists;
    if (!InStep({in.samples_size(), in.loss_size(), in.least_ms_size(), in.typical_ms_size(),
                 in.first_round_ms_size(), in.last_round_ms_size(), in.age_seconds_size()})) {
      return std::nullopt;
    }
    std::vector<ProbeSummary> summaries;
    summaries.reserve(probers.size());
    for (int i = 0; i < in.probers_size(); ++i) {
      if (probers[i] == kNoPop) continue;
      summaries.push_back({probers[i], static_cast<uint16_t>(in.samples(i)), in.loss(i),
                           in.least_ms(i), in.typical_ms(i), in.first_round_ms(i),
                           in.last_round_ms(i), in.age_seconds(i), AtOrZero(in.set_aside_ms(), i),
                           AtOrZero(in.mean_round_ms(), i), AtOrZero(in.worst_round_ms(), i)});
    }
    return summaries;
  }

  std::optional<SampleSeries> Series() const {
    if (!InStep({lists.unix_seconds_size(), lists.rtt_ms_size()})) return std::nullopt;
    SampleSeries series = {.zones = zones};
    series.entries.reserve(probers.size());
    for (int i = 0; i < lists.probers_size(); ++i) {
      if (probers[i] != kNoPop)
        series.entries.push_back({lists.unix_seconds(i), lists.rtt_ms(i), probers[i]});
    }
    if (timed_zone) series.timings.emplace_back(*timed_zone, std::exchange(series.entries, {}));
    return series;
  }
};

// Calls `visit` on each target in the blob. `visit` returns false if the target is malformed.
absl::Status ForEachTarget(const Blob& blob, const Inventory& pops,
                           absl::FunctionRef<bool(const DecodedTarget&)> visit) {
  ASSIGN_OR_RETURN(const std::vector<PopId> ids, DecodeHeader(blob, pops));
  const auto id_of = [&](uint32_t index) { return index < ids.size() ? ids[index] : kNoPop; };

  stored::Targets part;
  for (const std::string& bytes : std::span(blob).subspan(1)) {
    if (!part.ParseFromString(bytes)) return Undecodable();
    for (const StoredTarget& target : part.targets()) {
      if (target.has_pop() && id_of(target.pop()) == kNoPop) continue;
      IpAddress::Bytes address{};
      if (!target.has_pop() && target.address().size() != address.size()) return Undecodable();
      if (!target.has_pop()) std::ranges::copy(target.address(), address.begin());
      DecodedTarget decoded = {
          .target = target.has_pop() ? Target(id_of(target.pop())) : IpAddress::FromBytes(address),
          .lists = target};
      decoded.probers.reserve(target.probers_size());
      for (const uint32_t index : target.probers()) decoded.probers.push_back(id_of(index));
      for (const stored::Targets::Zone& zone : target.zones()) {
        ASSIGN_OR_RETURN(const Zone name, Zone::Parse(zone.name()));
        decoded.zones.push_back({{name, zone.timed()}, zone.unix_seconds()});
      }
      if (target.has_timed_zone()) {
        ASSIGN_OR_RETURN(decoded.timed_zone, Zone::ParseOptional(target.timed_zone()));
      }
      if (!visit(decoded)) return Undecodable();
    }
  }
  return absl::OkStatus();
}

// Collects the rows of a value's layers, of which the last for each address counts.
template <typename Row, auto kAddressOf>
class LayeredRows {
 public:
  explicit LayeredRows(std::vector<Row> base = {}) : rows_(std::move(base)) {}

  // Returns the row that is to hold the address from now on.
  Row& Replace(IpAddress address) {
    gone_.erase(address);
    if (sorted_ == rows_.size() && (rows_.empty() || AddressOf(rows_.back()) < address)) {
      ++sorted_;
    } else if (const auto known = std::ranges::lower_bound(rows_.begin(), rows_.begin() + sorted_,
                                                           address, {}, kAddressOf);
               known != rows_.begin() + sorted_ && AddressOf(*known) == address) {
      last_ = known - rows_.begin();
      return *known;
    }
    last_ = rows_.size();
    return rows_.emplace_back();
  }

  // Returns the row that was replaced last, if it holds `address`, and otherwise null.
  Row* Last(IpAddress address) {
    return last_ < rows_.size() && AddressOf(rows_[last_]) == address ? &rows_[last_] : nullptr;
  }

  void Remove(IpAddress address) { gone_.insert(address); }

  std::vector<Row> Finish() && {
    SortAndKeepLast(rows_, kAddressOf);
    if (!gone_.empty())
      std::erase_if(rows_, [&](const Row& row) { return gone_.contains(AddressOf(row)); });
    return std::move(rows_);
  }

 private:
  static IpAddress AddressOf(const Row& row) { return std::invoke(kAddressOf, row); }

  std::vector<Row> rows_;
  size_t sorted_ = rows_.size();  // So many rows at the start are in order.
  size_t last_ = SIZE_MAX;
  absl::flat_hash_set<IpAddress> gone_;
};

}  // namespace

std::string EncodeHeader(const Inventory& pops, uint32_t now) {
  stored::Header header;
  header.set_now(now);
  for (PopId id = 0; id < pops.size(); ++id) header.add_pops(pops[id].name);
  return header.SerializeAsString();
}

absl::StatusOr<std::vector<PopId>> DecodeHeader(const Blob& blob, const Inventory& pops) {
  stored::Header header;
  if (blob.empty() || !header.ParseFromString(blob.front())) return Undecodable();
  std::vector<PopId> ids;
  for (const std::string& name : header.pops()) ids.push_back(pops.Find(name));
  return ids;
}

absl::Status Encode(const Aggregate& aggregate, const Inventory& pops, const AddressFilter& only,
                    LayerSink sink) {
  TargetWriter mesh;
  for (size_t pop = 0; pop < aggregate.mesh.size(); ++pop)
    AddSummaries(aggregate.mesh[pop], mesh.Add(static_cast<PopId>(pop)));
  // With no time, a recording alone has the same digest in every round.
  const bool ages = std::ranges::any_of(aggregate.addresses, &ProbedAddress::as_of);
  return WriteLayers<ProbedAddress>(EncodeHeader(pops, ages ? aggregate.now : 0),
                                    aggregate.addresses, &ProbedAddress::address, AddProbedAddress,
                                    std::move(mesh).Finish(), only, sink);
}

std::vector<IpAddress> ChangedAddresses(const Aggregate& before, const Aggregate& after) {
  std::vector<IpAddress> changed;
  AddressSlice{before.addresses, after.addresses}.ForEach(
      [&](const ProbedAddress* was, const ProbedAddress* is) {
        if (was == nullptr || is == nullptr || was->as_of != is->as_of || *was != *is)
          changed.push_back((is != nullptr ? is : was)->address);
      });
  return changed;
}

// PoP ids are in order of name in every inventory, so lists that were sorted by PoP stay sorted.
absl::StatusOr<Aggregate> DecodeAggregate(LayerSource layers, const Inventory& pops,
                                          Aggregate base) {
  Aggregate aggregate;
  LayeredRows<ProbedAddress, &ProbedAddress::address> rows(std::move(base.addresses));
  const auto read_target = [&](const DecodedTarget& decoded) {
    std::optional<std::vector<ProbeSummary>> summaries = decoded.Summaries();
    if (!summaries) return false;
    if (const PopId* pop = std::get_if<PopId>(&decoded.target)) {
      aggregate.mesh[*pop] = *std::move(summaries);
      return true;
    }
    const auto address = std::get<IpAddress>(decoded.target);
    if (decoded.lists.gone()) {
      rows.Remove(address);
    } else if (!decoded.timed_zone) {
      std::vector<ZoneUse> zones;
      for (const SampleSeries::ZoneEntry& zone : decoded.zones) zones.push_back(zone.use);
      rows.Replace(address) = {address, *summaries, zones, {}, decoded.lists.as_of()};
    } else if (ProbedAddress* probed = rows.Last(address); probed == nullptr) {
      return false;
    } else if (!summaries->empty()) {
      std::vector<Timings> timings = probed->timings.ToVector();
      timings.push_back(
          {*decoded.timed_zone, *std::move(summaries), decoded.lists.repeatability()});
      probed->timings = timings;
    }
    return true;
  };
  RETURN_IF_ERROR(layers([&](const Blob& layer) {
    stored::Header header;
    if (layer.empty() || !header.ParseFromString(layer.front())) return Undecodable();
    aggregate.now = header.now();
    aggregate.mesh.assign(pops.size(), {});
    return ForEachTarget(layer, pops, read_target);
  }));
  aggregate.addresses = std::move(rows).Finish();
  return aggregate;
}

absl::Status Encode(const SampleWindow& window, const Inventory& pops, const AddressFilter& only,
                    LayerSink sink) {
  TargetWriter mesh;
  for (size_t pop = 0; pop < window.mesh().size(); ++pop)
    AddSeries(static_cast<PopId>(pop), window.mesh()[pop], mesh);
  const auto add_row = [](const SampleWindow::Row& row, TargetWriter& writer) {
    thread_local SampleSeries series;
    row.samples.Unpack(series);
    AddSeries(row.address(), series, writer);
  };
  return WriteLayers(EncodeHeader(pops), window.rows(), &SampleWindow::Row::address, add_row,
                     std::move(mesh).Finish(), only, sink);
}

absl::StatusOr<SampleWindow> DecodeWindow(LayerSource layers, const Inventory& pops) {
  LayeredRows<SampleWindow::Row, &SampleWindow::Row::address> rows;
  std::vector<SampleSeries> mesh;
  const auto read_target = [&](const DecodedTarget& decoded) {
    const std::optional<SampleSeries> series = decoded.Series();
    if (!series) return false;
    if (const PopId* pop = std::get_if<PopId>(&decoded.target)) {
      mesh.resize(std::max<size_t>(mesh.size(), *pop + 1));
      mesh[*pop].Add(*series);
      return true;
    }
    const auto address = std::get<IpAddress>(decoded.target);
    if (decoded.lists.gone()) {
      rows.Remove(address);
    } else if (!decoded.timed_zone) {
      SampleWindow::Row& row = rows.Replace(address);
      row.probed.address = address;
      row.samples.Pack(*series);
    } else if (SampleWindow::Row* row = rows.Last(address)) {
      SampleSeries all;
      row->samples.Unpack(all);
      if (series->size() > 0) all.Add(*series);
      row->samples.Pack(all);
    } else {
      return false;
    }
    return true;
  };
  RETURN_IF_ERROR(layers([&](const Blob& layer) {
    mesh.clear();
    return ForEachTarget(layer, pops, read_target);
  }));
  return SampleWindow(std::move(rows).Finish(), std::move(mesh));
}

Blob Encode(const SampleBatch& batch, const Inventory& pops) {
  TargetWriter writer;
  batch.ForEach(
      [&](const Target& target, const SampleSeries& series) { AddSeries(target, series, writer); });
  Blob blob = {EncodeHeader(pops)};
  AppendParts(std::move(writer).Finish(), blob);
  return blob;
}

absl::StatusOr<SampleBatch> DecodeBatch(const Blob& blob, const Inventory& pops) {
  SampleBatch batch;
  RETURN_IF_ERROR(ForEachTarget(blob, pops, [&](const DecodedTarget& decoded) {
    const std::optional<SampleSeries> series = decoded.Series();
    if (series) batch.Add(decoded.target, *series);
    return series.has_value();
  }));
  return batch;
}

// Decoding cannot fail in these two, since the blobs were encoded just now.
SampleWindow Renumber(const SampleWindow& window, const Inventory& from, const Inventory& to) {
  const auto layers = [&](LayerSink sink) { return Encode(window, from, std::nullopt, sink); };
  return DecodeWindow(layers, to).value();
}

SampleBatch Renumber(const SampleBatch& batch, const Inventory& from, const Inventory& to) {
  return DecodeBatch(Encode(batch, from), to).value();
}

}  // namespace uptier
